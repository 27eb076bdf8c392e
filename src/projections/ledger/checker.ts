import { isDeepStrictEqual } from "node:util";
import { addChanges, type Balances, type Changes } from "../../ledger/balances.ts";
import { differenceFrom } from "../../ledger/book.ts";
import type { BlockFacts } from "../../ledger/facts.ts";
import { balancesIn } from "../../ledger/sums.ts";
import type { ChainNode } from "../../node/pool/node.ts";
import { NodeError } from "../../node/rpc/fault.ts";
import type { Queryable } from "../../store/connection.ts";
import { Books } from "../../store/ledger/books.ts";
import { readSumsAt } from "../../store/ledger/entries.ts";
import { markAt, readRowOf } from "../../store/ledger/pay.ts";
import { LEDGER, type LedgerState, outdateLedger } from "../../store/ledger/state.ts";
import { commitStep, readProgress } from "../../store/projections.ts";
import type { Session } from "../../store/session.ts";
import { type Reading, readNewestBlocks } from "./readings.ts";

/** Two blocks, in which a pending transaction is either taken in or dropped. */
export const READING_GAP_MS = 6500;
export const ACCOUNTS_PER_READING = 100;
/** The ledger may be this far behind the node's head and still be compared with it. */
export const MOST_BLOCKS_BEHIND = 1200;
const READINGS_PER_SUSPECT = 4;

interface Suspect {
  difference: Changes;
  seenAt: number;
  head: number;
  readings: number;
}

/** Compares readings with the ledger, and books each difference that two of them agree on. */
export class Checker {
  /** The accounts that differed at their last reading. */
  readonly suspects = new Map<string, Suspect>();
  /** Those that differed by another amount at every reading. */
  undecided = 0;
  private node: ChainNode | undefined;
  private newest: { key: string; blocks: BlockFacts[] } | undefined;

  constructor(
    private readonly session: Session,
    private readonly nodes: readonly ChainNode[],
    private readonly chainId: string,
    readonly signal: AbortSignal,
  ) {}

  /** Asks the node that last worked, or else the first of this chain that does. Throws a NodeError if none does. */
  async ask<T>(request: (node: ChainNode) => Promise<T>): Promise<T> {
    const faults = new Set<string>();
    for (const node of new Set([...(this.node ? [this.node] : []), ...this.nodes])) {
      try {
        if (node !== this.node) await node.inspect(this.chainId, this.signal);
        const answer = await request(node);
        this.node = node;
        return answer;
      } catch (error) {
        if (!(error instanceof NodeError)) throw error;
        this.node = undefined;
        faults.add(`node ${node.endpoint.name} ${error.message}`);
      }
    }
    throw new NodeError("unavailable", [...faults].join("; ") || "BLURT_RPC_URL is not set");
  }

  /** The suspects whose next reading would count. */
  ripeSuspects(): string[] {
    return [...this.suspects].flatMap(([name, { seenAt }]) => (Date.now() - seenAt >= READING_GAP_MS ? name : []));
  }

  /** A reading that the ledger has not reached is compared by booking the node's newest blocks in memory. */
  async judge(reading: Reading, sweep?: (state: LedgerState["sweep"]) => void): Promise<void> {
    while (!this.signal.aborted && !(await this.tryToJudge(reading, sweep)));
  }

  /** False if another process changed the ledger meanwhile. */
  private async tryToJudge(reading: Reading, sweep?: (state: LedgerState["sweep"]) => void): Promise<boolean> {
    const { session } = this;
    const { names, head, takenAt } = reading;
    const progress = await session.run((sql) => readProgress(sql, LEDGER));
    const { height } = progress;
    if (progress.rewindTo !== null || height === 0 || head - height > MOST_BLOCKS_BEHIND)
      throw new NodeError("unavailable", `the ledger is at block ${height}, too far behind the node's head, ${head}`);
    const newest = await this.newestBlocks(height, reading);
    const books = await session.run(Books.open);
    if (books.state.height !== height) return false;
    await session.run((sql) => books.load(sql, [], names));
    const { balances, moved } = await session.run((sql) =>
      head > height ? bookAhead(sql, newest, names) : readBack(sql, books, reading),
    );

    const verdicts = new Map<string, Suspect | "settled" | "undecided">();
    for (const name of names) {
      const [reported, { correctedBlock, unknown }] = [reading.balances.get(name), books.peek(name)];
      // A correction after the reading is not in the ledger's figures for its block.
      if (correctedBlock > head) continue;
      if (!reported) {
        if (!unknown) books.change(name).due = false;
        verdicts.set(name, "settled");
        continue;
      }
      const kept = books.change(name);
      const difference = differenceFrom(balances.get(name) as Balances, reported);
      const agrees = Object.keys(difference).length === 0;
      const earlier = this.suspects.get(name);
      if (!agrees && earlier && takenAt - earlier.seenAt < READING_GAP_MS) continue;
      // What a reversible block may have caused is not booked before that block, unless the chain stands still.
      const isSettled = !moved.has(name) || !kept.account.opening || earlier?.head === head;
      if (agrees && kept.account.opening) {
        kept.checkedBlock = Math.max(kept.checkedBlock, Math.min(head, height));
        if (kept.correctedBlock === 0) kept.doubtedBlock = 0;
        kept.due &&= kept.page.lastBlock > head;
        verdicts.set(name, "settled");
      } else if (agrees || (isSettled && isDeepStrictEqual(difference, earlier?.difference))) {
        const corrected = { ...kept.account.balances };
        addChanges(corrected, difference);
        books.correct(name, corrected);
        verdicts.set(name, "settled");
      } else {
        const readings = (earlier?.readings ?? 0) + 1;
        kept.due = readings < READINGS_PER_SUSPECT;
        // No amount can be booked, but the figures are contradicted until a check agrees with them.
        if (!kept.due) kept.doubtedBlock ||= Math.min(kept.checkedBlock + 1, height);
        verdicts.set(name, kept.due ? { difference, seenAt: takenAt, head, readings } : "undecided");
      }
    }
    sweep?.(books.state.sweep);
    const stored = await session.run((sql) =>
      commitStep(sql, progress, { write: () => books.store(sql), finish: () => [outdateLedger(sql)] }),
    );
    if (!stored) return false;
    for (const [name, verdict] of verdicts) {
      if (typeof verdict === "object") this.suspects.set(name, verdict);
      else this.suspects.delete(name);
      if (verdict === "undecided") this.undecided++;
    }
    return true;
  }

  private async newestBlocks(height: number, { head, headId }: Reading): Promise<BlockFacts[]> {
    const key = `${height} ${head} ${headId}`;
    if (head <= height) return [];
    if (this.newest?.key !== key)
      this.newest = { key, blocks: await this.ask((node) => readNewestBlocks(node, height + 1, head, this.signal)) };
    return this.newest.blocks;
  }
}

interface Figures {
  balances: Map<string, Balances>;
  /** The accounts that blocks beyond the ledger have changed. */
  moved: Set<string>;
}

async function bookAhead(sql: Queryable, blocks: readonly BlockFacts[], names: readonly string[]): Promise<Figures> {
  const scratch = await Books.open(sql);
  await scratch.load(sql, blocks, names);
  const moved = new Set(blocks.flatMap((block) => scratch.book(block).entries.map(({ account }) => account)));
  return { balances: new Map(names.map((name) => [name, scratch.peek(name).account.balances])), moved };
}

async function readBack(sql: Queryable, books: Books, { names, head }: Reading): Promise<Figures> {
  const row = await readRowOf(sql, head);
  const balances = new Map<string, Balances>();
  for (const name of names) {
    const kept = books.peek(name);
    const [sums] = await readSumsAt(sql, name, kept, [markAt(row, name, head)]);
    balances.set(name, balancesIn(sums as bigint[], kept.account.opening ?? {}));
  }
  return { balances, moved: new Set() };
}
