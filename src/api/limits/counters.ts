const SLOTS = 2 ** 20;
// The client library and the page try again for longer than this.
const MAX_DEBT_MICROSECONDS = 8e6;

/** What the limits count, in memory of a fixed size that all threads of the API share. */
export interface CounterMemory {
  /** Keeps anyone from choosing an address that shares a slot with another's. */
  seed: number;
  buckets: SharedArrayBuffer;
  gauges: SharedArrayBuffer;
}

const TOTALS = { requests: SLOTS, streams: SLOTS + 1, exports: SLOTS + 2 } as const;

export function allocateCounters(): CounterMemory {
  const [seed = 0] = crypto.getRandomValues(new Uint32Array(1));
  return { seed, buckets: new SharedArrayBuffer(SLOTS * 8), gauges: new SharedArrayBuffer((SLOTS + 3) * 4) };
}

const microseconds = (): number => Math.floor((performance.timeOrigin + performance.now()) * 1000);

/** Clients are hashed to a million slots. Two that are active at once rarely share one, and then only share a limit. */
export class Counters {
  private readonly buckets: BigInt64Array;
  private readonly gauges: Int32Array;

  constructor(private readonly memory: CounterMemory) {
    this.buckets = new BigInt64Array(memory.buckets);
    this.gauges = new Int32Array(memory.gauges);
  }

  /** A token bucket kept as one number: the time at which it will be full again. */
  takeToken(client: string, perSecond: number, burst: number): boolean {
    const slot = this.slotOf(client);
    const cost = Math.ceil(1e6 / perSecond);
    const now = microseconds();
    while (true) {
      const seen = Atomics.load(this.buckets, slot);
      const fullAt = Math.max(Number(seen), now) + cost;
      if (fullAt > now + burst * cost) return false;
      if (Atomics.compareExchange(this.buckets, slot, seen, BigInt(fullAt)) === seen) return true;
    }
  }

  /** Takes tokens for work that is done already, even those that the bucket lacks. */
  takeOnCredit(client: string, tokens: number, perSecond: number, burst: number): void {
    const slot = this.slotOf(client);
    const [cost, now] = [Math.ceil(1e6 / perSecond), microseconds()];
    while (true) {
      const seen = Atomics.load(this.buckets, slot);
      const fullAt = Math.min(Math.max(Number(seen), now) + tokens * cost, now + burst * cost + MAX_DEBT_MICROSECONDS);
      if (Atomics.compareExchange(this.buckets, slot, seen, BigInt(fullAt)) === seen) return;
    }
  }

  /** Whether the client owes more than a whole burst. */
  isOverdrawn(client: string, perSecond: number, burst: number): boolean {
    const debt =
      Number(Atomics.load(this.buckets, this.slotOf(client))) - microseconds() - burst * Math.ceil(1e6 / perSecond);
    return debt > Math.min((burst * 1e6) / perSecond, MAX_DEBT_MICROSECONDS / 2);
  }

  /** Takes one of `max` places, and returns how to give it back. A `max` of 0 sets no limit. */
  occupy(gauge: keyof typeof TOTALS | { client: string }, max: number): (() => void) | undefined {
    const slot = typeof gauge === "string" ? TOTALS[gauge] : this.slotOf(gauge.client);
    const release = (): void => void Atomics.sub(this.gauges, slot, 1);
    if (Atomics.add(this.gauges, slot, 1) < max || max === 0) return release;
    release();
    return undefined;
  }

  private slotOf(client: string): number {
    return Bun.hash.xxHash32(client, this.memory.seed) % SLOTS;
  }
}
