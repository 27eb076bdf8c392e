import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Covered } from "../contract/answers.ts";
import { readAccountsIn } from "../store/read/accounts.ts";
import type { Reader } from "../store/read/reader.ts";
import { readTip, type Tip } from "../store/read/window.ts";

// An answer is never older than FRESH_MS. From RENEW_MS on, the next look is taken while the last still serves.
const [FRESH_MS, RENEW_MS] = [40, 20];
// After more new blocks than this, it is cheaper to forget everything than to ask whom they touched.
const MOST_NEW_BLOCKS = 200;
// Also ends what was read before someone edited the tables by hand.
const LONGEST_KEPT_MS = 60_000;
const NOTED_KEYS = 50_000;
// The objects of one answer and its three renderings, for each character of its JSON.
const BYTES_PER_CHARACTER = 5;
const RENDERINGS = Symbol("renderings");

/** `holds` says until when it stays true: its account's next event, any change at all, or not even that long. */
export interface Read<Answer> {
  answer: Answer;
  tip: Tip;
  holds: "account" | "tip" | "now";
}

interface Entry extends Read<object> {
  account: string;
  until: number;
}

/** What a transport makes of an answer. For a remembered answer it is made once. */
export function rendered<Rendering>(
  answer: unknown,
  format: string,
  render: (isKept: boolean) => Rendering,
): Rendering {
  const renderings = (answer as { [RENDERINGS]?: Map<string, Rendering> })[RENDERINGS];
  return renderings ? renderings.getOrInsertComputed(format, () => render(true)) : render(false);
}

/**
 * One thread's remembered answers, for every transport. It trusts no notification: nothing is given out unless the
 * database has just confirmed where it stands, so a lost message, a standby or an outage needs no handling of its own.
 */
export class AnswerCache {
  private readonly entries: LRUCache<string, Entry> | undefined;
  private readonly keysOf = new Map<string, Set<string>>();
  /** Only what is asked for twice is kept, so that one-off questions push nothing out. */
  private readonly noted = new Set<number>();
  private seen: Tip | undefined;
  private seenAt = Number.NEGATIVE_INFINITY;
  private outdatedAt = 0;
  private looking: Promise<void> | undefined;

  /** With 0 bytes, nothing is remembered. */
  constructor(
    private readonly reader: Reader,
    maxBytes: number,
  ) {
    if (maxBytes === 0) return;
    this.entries = new LRUCache({
      maxSize: maxBytes,
      maxEntrySize: Math.ceil(maxBytes / 32),
      dispose: ({ account }, key) => {
        const keys = this.keysOf.get(account);
        if (keys?.delete(key) && keys.size === 0) this.keysOf.delete(account);
      },
    });
  }

  /** Where the database stood a moment ago, or with `anew`, since the call. It fails when the database does. */
  async tip(anew = false): Promise<Tip> {
    if (!this.entries) return this.reader.read(readTip);
    const askedAt = performance.now();
    while (anew ? this.seenAt < askedAt : !this.freshTip(askedAt)) await this.look();
    return this.seen as Tip;
  }

  /** Undefined if the database must be asked first. */
  private freshTip(now = performance.now()): Tip | undefined {
    if (this.seenAt < Math.max(now - FRESH_MS, this.outdatedAt)) return undefined;
    if (this.seenAt < now - RENEW_MS && !this.looking) this.look().catch(() => {});
    return this.seen;
  }

  /**
   * `question` must hold all that the answer depends on, besides the account. The answer must not be changed.
   * `beforeRemembered` is awaited only if an answer is remembered, and may outdate it.
   */
  async answer<Answer extends object>(
    account: string,
    question: string,
    read: (tip: Tip) => Promise<Read<Answer>>,
    beforeRemembered?: () => Promise<unknown>,
  ): Promise<Answer> {
    const key = `${account} ${question}`;
    const confirmed = this.freshTip() ?? (await this.tip());
    if (beforeRemembered && this.entries?.has(key)) await beforeRemembered();
    // Another look may have ended meanwhile, and the entries are as of the newest.
    const tip = this.seen ?? confirmed;
    const entry = this.entries?.get(key);
    if (entry && entry.until > this.seenAt && (entry.tip === tip || entry.holds === "account")) {
      if (entry.tip.last !== tip.last && "indexer" in entry.answer)
        entry.answer = keepRenderings({ ...entry.answer, indexer: covered(tip) });
      entry.tip = tip;
      return entry.answer as Answer;
    }
    const fresh = await read(tip);
    if (fresh.tip.stamp === this.seen?.stamp) this.keep(account, key, fresh);
    // Having seen a newer state, this thread does not go back to an older one.
    else if (fresh.tip !== tip) this.outdatedAt = performance.now();
    return fresh.answer;
  }

  private note(key: string): boolean {
    const hash = Bun.hash.xxHash32(key) | 0;
    if (this.noted.has(hash)) return true;
    if (this.noted.size >= NOTED_KEYS) this.noted.clear();
    this.noted.add(hash);
    return false;
  }

  private keep(account: string, key: string, { answer, holds }: Read<object>): void {
    if (holds === "now" || !this.note(key)) return;
    const until = performance.now() + LONGEST_KEPT_MS * (1 - Math.random() / 2);
    const entry = { answer: keepRenderings(answer), tip: this.seen as Tip, holds, account, until };
    const size = 600 + 2 * key.length + BYTES_PER_CHARACTER * JSON.stringify(answer).length;
    this.entries?.set(key, entry, { size });
    if (this.entries?.has(key)) this.keysOf.getOrInsertComputed(account, () => new Set()).add(key);
  }

  private look(): Promise<void> {
    // All who ask in this turn of the event loop share it.
    this.looking ??= setImmediate()
      .then(() => this.catchUp())
      .finally(() => {
        this.looking = undefined;
      });
    return this.looking;
  }

  private async catchUp(): Promise<void> {
    const { seen, reader } = this;
    const startedAt = performance.now();
    let tip = await reader.read(readTip);
    if (tip.stamp !== seen?.stamp) {
      let touched: string[] = [];
      if (seen && follows(tip, seen) && tip.last > seen.last) {
        [tip, touched] = await reader.snapshot(async (sql, now) => [
          now,
          follows(now, seen) ? await readAccountsIn(sql, { first: seen.last + 1, last: now.last }) : [],
        ]);
      }
      if (!seen || !follows(tip, seen)) this.entries?.clear();
      for (const account of touched) for (const key of this.keysOf.get(account) ?? []) this.entries?.delete(key);
      this.seen = tip;
    }
    this.seenAt = startedAt;
  }
}

export function covered({ first, last }: Tip): Covered {
  return { first_block: first, indexed_block: last };
}

/** Whether the window is the earlier one with at most a few blocks added at its end. */
function follows(tip: Tip, earlier: Tip): boolean {
  const added = tip.last - earlier.last;
  return tip.revision === earlier.revision && tip.first === earlier.first && added >= 0 && added <= MOST_NEW_BLOCKS;
}

function keepRenderings<Answer extends object>(answer: Answer): Answer {
  return Object.defineProperty(answer, RENDERINGS, { value: new Map() });
}
