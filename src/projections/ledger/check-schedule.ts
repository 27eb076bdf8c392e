import { NodeError } from "../../node/rpc/fault.ts";
import { readHead } from "../../node/rpc/status.ts";
import { readDueNames } from "../../store/ledger/accounts.ts";
import { readLedgerState } from "../../store/ledger/state.ts";
import type { Session } from "../../store/session.ts";
import { ACCOUNTS_PER_READING, type Checker, MOST_BLOCKS_BEHIND, READING_GAP_MS } from "./checker.ts";
import { readAccountNames } from "./node-accounts.ts";
import { type Reading, takeReading } from "./readings.ts";

const BETWEEN_SWEEPS_MS = 600_000;
const AFTER_FAULT_MS = 30_000;
const MOST_WAITING = 40;
// The sweep always gets some of a reading.
const MOST_ACTIVE = 80;

/** Decides whom the indexer checks next: suspects, then accounts that have moved, then all others by name. */
export class CheckSchedule {
  /** Readings wait for the ledger to reach their head, which costs the node nothing. `swept` is "" at a sweep's end. */
  private waiting: (Reading & { swept?: string })[] = [];
  private dueAfter = "";
  private sweepAfter: string | undefined;
  private nextSweepAt = 0;
  private pausedUntil = 0;
  private failing = false;
  private head = { number: 0, since: 0 };

  constructor(
    private readonly checker: Checker,
    private readonly session: Session,
    private readonly note: (warning: string) => void,
  ) {}

  /** Takes one reading at most. */
  async tick(): Promise<void> {
    if (Date.now() < this.pausedUntil) return;
    try {
      await this.check();
      this.failing = false;
    } catch (error) {
      this.forget();
      if (!(error instanceof NodeError)) throw error;
      if (!this.failing) this.note(`the ledger is not being checked against the node: ${error.message}`);
      [this.failing, this.pausedUntil] = [true, Date.now() + AFTER_FAULT_MS];
    }
  }

  /** The sweep goes on from where it is stored. */
  forget(): void {
    [this.waiting, this.sweepAfter, this.nextSweepAt] = [[], undefined, 0];
  }

  private async check(): Promise<void> {
    const { checker } = this;
    const { height, sweep } = await this.session.run(readLedgerState);
    const { head } = await checker.ask((node) => node.ask(readHead, checker.signal));
    if (head !== this.head.number) this.head = { number: head, since: Date.now() };
    if (head - height > MOST_BLOCKS_BEHIND) return this.forget();
    if (this.waiting.length < MOST_WAITING) await this.read(this.sweepAfter ?? sweep.after);

    const standsStill = Date.now() - this.head.since >= READING_GAP_MS / 2;
    for (let next = this.waiting[0]; next && (next.head <= height || standsStill); next = this.waiting[0]) {
      const { swept } = next;
      await checker.judge(next, (stored) => {
        stored.after = swept ?? stored.after;
        stored.whole ||= swept === "";
      });
      this.waiting.shift();
    }
  }

  private async read(sweepAfter: string): Promise<void> {
    const { checker } = this;
    const due = await this.session.run((sql) => readDueNames(sql, this.dueAfter, MOST_ACTIVE));
    const asked = new Set(this.waiting.flatMap(({ names }) => names));
    const active = [...checker.ripeSuspects(), ...due.filter((name) => !checker.suspects.has(name))];
    const names = new Set(active.filter((name) => !asked.has(name)).slice(0, MOST_ACTIVE));
    this.dueAfter = due[MOST_ACTIVE - 1] ?? "";

    let swept: string | undefined;
    if (Date.now() >= this.nextSweepAt) {
      const room = ACCOUNTS_PER_READING - names.size;
      const next = await this.nextNames(sweepAfter, room);
      for (const name of next ?? []) names.add(name);
      swept = next && (next[room - 1] ?? "");
      this.sweepAfter = swept;
      if (!swept) this.nextSweepAt = Date.now() + BETWEEN_SWEEPS_MS;
    }
    if (names.size === 0 && swept === undefined) return;
    this.waiting.push({ ...(await checker.ask((node) => takeReading(node, [...names], checker.signal))), swept });
  }

  /** A node that lists no names can still be asked about those that we know. */
  private async nextNames(after: string, count: number): Promise<string[] | undefined> {
    const { checker } = this;
    try {
      return await checker.ask((node) => node.ask((rpc) => readAccountNames(rpc, after, count), checker.signal));
    } catch (error) {
      if (!(error instanceof NodeError)) throw error;
      return undefined;
    }
  }
}
