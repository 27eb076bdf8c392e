import { LAST_KNOWN_HARDFORK, NULL_ACCOUNT, TREASURY } from "../ledger/state.ts";
import type { AnyNode } from "../node/pool/any-node.ts";
import { type ChainHead, readHead } from "../node/rpc/status.ts";
import {
  type CheckedAccount,
  type CheckRow,
  checkRowOf,
  readCheckedAccounts,
  storeChecks,
} from "../store/adjustments/accounts.ts";
import { readRecent } from "../store/adjustments/recent.ts";
import { commitChecks } from "../store/adjustments/sweep.ts";
import { markStale } from "../store/balances/stale.ts";
import type { Queryable } from "../store/connection.ts";
import { readProduction } from "../store/facts/production.ts";
import { clearDue } from "../store/ledger/accounts.ts";
import { ledgerHeight } from "../store/ledger/state.ts";
import type { Session } from "../store/session.ts";
import { ReadAccount } from "./account.ts";
import { Ahead, type AheadBlock } from "./ahead.ts";
import { candidatesOf, RANKS } from "./compare.ts";
import { Confirmation } from "./confirmation.ts";
import { isTooOld, likelyPoints } from "./dating.ts";
import { type Reading, readNodeBalances } from "./reading.ts";
import { Timeline } from "./timeline.ts";
import { discountUnlisted, mayBeUnlisted } from "./unlisted.ts";

export const ACCOUNTS_PER_READING = 100;
/** The ledger and the node's head may be this far apart. */
export const MOST_BLOCKS_APART = 1200;
/** The backend that answered for the accounts may be this far behind, or ahead of, the one that named the head. */
const BACKEND = { behind: 60, ahead: 40 };
const PENDING_BLOCKS = 3;
const ROUND_BLOCKS = 21;
/** After this long without a new block, a chain or a ledger is taken to stand still. */
export const STILL_MS = 5000;

export interface CheckOptions {
  session: Session;
  node: AnyNode;
  stillMs?: number;
}

interface Waiting extends Reading {
  /** Those that it has yet to be compared for. */
  open: Set<string>;
  witnesses: string[];
  /** The block that must be known before that is tried again. */
  needs: number;
  /** The sweep's place once it has been compared. */
  swept?: string;
  generation: number;
}

/** Takes readings, and compares each with the ledger once the blocks around it are known. */
export class Checker {
  readonly confirmation = new Confirmation();
  readonly waiting: Waiting[] = [];
  /** Told of each account whose check has been stored, or which the node does not have. */
  onChecked: ((name: string, exists: boolean) => void) | undefined;
  private readonly ahead: Ahead;
  private readonly stillMs: number;
  private chain: ChainHead = { head: 0, irreversible: 0, properties: {} };
  private height = 0;
  private movedAt = { chain: 0, ledger: 0 };
  private witnesses: string[] = [];
  private usualPay = 0;

  constructor(private readonly options: CheckOptions) {
    this.ahead = new Ahead(options.node);
    this.stillMs = options.stillMs ?? STILL_MS;
  }

  /** Finds where the ledger and the node stand. Returns why they cannot be compared, if so. */
  async look(): Promise<string | undefined> {
    const height = await this.options.session.run(ledgerHeight);
    if (height === 0) return "the ledger is not built";
    if (height !== this.height) {
      const range = { first: Math.max(1, height - ROUND_BLOCKS + 1), last: height };
      const round = (await this.options.session.run((sql) => readProduction(sql, range))).flatMap(
        (block) => block ?? [],
      );
      this.witnesses = [...new Set(round.map(({ producer }) => producer))];
      this.usualPay = Math.min(...round.map(({ producerVests }) => producerVests));
      [this.height, this.movedAt.ledger] = [height, Date.now()];
    }
    const head = await this.readHead();
    return Math.abs(head - height) > MOST_BLOCKS_APART
      ? `the ledger is at block ${height}, too far from the node's head, ${head}`
      : undefined;
  }

  /** Each reading also has the accounts that date it. */
  async read(names: readonly string[], generation: number, swept?: string): Promise<void> {
    const [{ witnesses }, takenAt] = [this, Date.now()];
    const asked = [...new Set([...names, ...witnesses, TREASURY, NULL_ACCOUNT])];
    const balances = await this.options.node.ask((rpc) => readNodeBalances(rpc, asked));
    const head = await this.readHead();
    this.waiting.push({ head, takenAt, balances, open: new Set(names), witnesses, needs: head, swept, generation });
  }

  /** In the order in which they were taken, as far as their blocks are known. Returns why one was of no use, if one was. */
  async compareWaiting(): Promise<string | undefined> {
    const { height, chain, waiting } = this;

    const isStill = (since: number): boolean => Date.now() - since >= this.stillMs;
    const standsStill = isStill(this.movedAt.ledger) && isStill(this.movedAt.chain);
    const last = standsStill ? chain.head : isStill(this.movedAt.ledger) ? chain.irreversible : height;
    const isRipe = (reading: Waiting): boolean => standsStill || reading.needs <= Math.max(height, last);
    if (!waiting.some(isRipe)) return undefined;
    const ahead = await this.ahead.read(height, last, chain, this.usualPay);
    let problem: string | undefined;
    for (const reading of waiting.filter(isRipe)) {
      if (this.options.node.signal.aborted) break;
      const outcome = await this.options.session.run((sql) => this.compare(sql, reading, ahead, standsStill));
      if (outcome === "waits") continue;
      const place = waiting.indexOf(reading);
      const before = waiting[place - 1];
      // The sweep's place is stored only once all before it has been compared.
      if (before && before.swept !== "") before.swept = reading.swept ?? before.swept;
      waiting.splice(place, 1);
      if (outcome === "done") continue;
      problem = `the node's accounts are over ${BACKEND.behind} blocks older than its head, or it is far from the ledger`;
      for (const other of waiting) other.swept = undefined;
    }
    return problem;
  }

  /** Of two backends, the one that is further says whether the chain moves. */
  private async readHead(): Promise<number> {
    const chain = await this.options.node.ask(readHead);
    if (chain.head > this.chain.head || chain.head < this.chain.head - BACKEND.behind)
      [this.chain, this.movedAt.chain] = [chain, Date.now()];
    return chain.head;
  }

  private async compare(
    sql: Queryable,
    reading: Waiting,
    ahead: readonly AheadBlock[],
    standsStill: boolean,
  ): Promise<"waits" | "done" | "useless"> {
    const { head, balances, open } = reading;
    await sql`begin isolation level repeatable read`;
    const height = await ledgerHeight(sql);
    if (height === 0 || Math.abs(height - head) > MOST_BLOCKS_APART || (ahead.length > 0 && height !== this.height)) {
      await sql`rollback`;
      return Math.abs(height - head) > MOST_BLOCKS_APART ? "useless" : "waits";
    }
    const ledger = await readCheckedAccounts(sql, [...new Set([...open, ...balances.keys(), TREASURY])]);
    const checkedOf = (name: string): CheckedAccount => ledger.accounts.get(name) as CheckedAccount;
    const timeline = new Timeline(
      await readRecent(sql, ledger, Math.max(1, Math.min(height, head - BACKEND.behind)), ahead),
    );
    const accounts = [...balances].map(
      ([name, reported]) => new ReadAccount(name, checkedOf(name), reported, timeline, height),
    );
    if (isTooOld(accounts.filter(({ name }) => reading.witnesses.includes(name)))) {
      await sql`rollback`;
      return "useless";
    }
    const likely = likelyPoints(timeline, accounts, head);
    const latest = timeline.endedAt(likely.reduce((a, b) => Math.max(a, b)));
    // Until then, a difference may be a block that the ledger has yet to see.
    const isWhole = standsStill || timeline.last >= Math.min(latest + PENDING_BLOCKS, head + BACKEND.ahead);
    const unlisted = ahead.filter((block) => block.unlisted && block.number <= latest);
    const rulesAreKnown = (ledger.state.chain?.hardfork ?? 0) <= LAST_KNOWN_HARDFORK;
    // On a chain that has stopped, a pending transaction stays.
    const gapMs = this.stillMs * (balances.get(NULL_ACCOUNT)?.balance ? 6 : 1);

    const [rows, rested, restated]: [CheckRow[], [string, number][], string[]] = [[], [], []];
    for (const account of accounts.filter(({ name }) => open.has(name))) {
      const { name, checked, last } = account;
      if (unlisted.length > 0) discountUnlisted(account, unlisted);
      const candidates = candidatesOf(account, timeline, likely).filter(
        (candidate) =>
          candidate.seen.block >= (last?.seen.block ?? 0) &&
          (candidate.rank === RANKS.agrees || (isWhole && name !== NULL_ACCOUNT)) &&
          !(unlisted.length > 0 && mayBeUnlisted(name, candidate, rulesAreKnown)),
      );
      const chosen = candidates.length > 0 && this.confirmation.choose(name, candidates, last, reading, gapMs);
      if (!chosen) continue;
      const { seen, findings } = chosen;
      const adjustments = checked.adjustments.with(findings);
      rows.push(await checkRowOf(sql, { adjustments, checkedBlock: seen.block }, checkedOf(TREASURY).kept));
      if (adjustments.changesFigures || checked.adjustments.changesFigures || checked.kept.unknown) restated.push(name);
      // A new finding is looked at again.
      if (chosen.rank <= RANKS.estimateError || seen.provisional) rested.push([name, seen.block]);
    }
    const absent = isWhole ? [...open].filter((name) => !balances.has(name)) : [];
    for (const name of absent) rested.push([name, latest]);
    const isDone = isWhole || rows.length === open.size;
    const isFirst = this.waiting[0] === reading;
    await sql`commit`;

    const writes = [storeChecks(sql, rows, ledger.state.build), clearDue(sql, rested), markStale(sql, restated)];
    if (!(await commitChecks(sql, reading.generation, isDone && isFirst ? reading.swept : undefined, writes)))
      return "done";
    for (const name of [...rows.map((row) => row.name), ...absent]) {
      open.delete(name);
      this.confirmation.forget(name);
      this.onChecked?.(name, balances.has(name));
    }
    reading.needs = timeline.last < head + PENDING_BLOCKS ? head + PENDING_BLOCKS : head + BACKEND.ahead;
    return isDone ? "done" : "waits";
  }
}
