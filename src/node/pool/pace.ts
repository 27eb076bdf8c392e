import { getEnvironmentData, setEnvironmentData } from "node:worker_threads";
import type { Endpoint } from "../rpc/endpoint.ts";

const SHARED_AS = "node-paces";
const SLOTS = 1024;

// Each slot holds a node's key, and the microsecond from which it may be asked again. Workers inherit the memory.
const memory = (getEnvironmentData(SHARED_AS) as SharedArrayBuffer | undefined) ?? new SharedArrayBuffer(SLOTS * 16);
setEnvironmentData(SHARED_AS, memory);
const keys = new BigInt64Array(memory, 0, SLOTS);
const freeAt = new BigInt64Array(memory, SLOTS * 8, SLOTS);

/** A public node's budget of requests. The tail, the loader and the ledger's thread all draw on the same one. */
export class Pace {
  private readonly slot: number;

  constructor(
    { name }: Pick<Endpoint, "name">,
    private readonly requestsPerSecond: number,
  ) {
    const key = BigInt(Bun.hash.crc32(name) + 1);
    let slot = 0;
    // Nodes past the last slot share it, which only makes them slower.
    while (slot < SLOTS - 1 && ![0n, key].includes(Atomics.compareExchange(keys, slot, 0n, key))) slot++;
    this.slot = slot;
  }

  /** The time from which the next request may go, as `Date.now` gives it. */
  get until(): number {
    return Number(Atomics.load(freeAt, this.slot)) / 1000;
  }

  charge(requests: number): void {
    const [seen, now] = [Atomics.load(freeAt, this.slot), BigInt(Date.now() * 1000)];
    // If another thread comes between, it has done the same.
    if (seen < now) Atomics.compareExchange(freeAt, this.slot, seen, now);
    Atomics.add(freeAt, this.slot, BigInt(Math.round((requests * 1e6) / this.requestsPerSecond)));
  }
}
