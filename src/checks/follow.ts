import { readAccountNames } from "../node/accounts.ts";
import { NodeError } from "../node/rpc/fault.ts";
import { PassingError } from "../runtime/errors.ts";
import type { Logger } from "../runtime/log.ts";
import { OutageLog } from "../runtime/outage.ts";
import { pause } from "../runtime/waiting.ts";
import { readUnexplainedNames } from "../store/adjustments/accounts.ts";
import { readSweep } from "../store/adjustments/sweep.ts";
import { classify } from "../store/faults.ts";
import { readDueNames } from "../store/ledger/accounts.ts";
import { ACCOUNTS_PER_READING, Checker, type CheckOptions, STILL_MS } from "./checker.ts";

/** Readings wait a minute for their blocks to be booked, so this also bounds how many are taken in one. */
const MOST_WAITING = 800;
/** Of one reading. The sweep has the rest. */
const MOST = { active: 85, unexplained: 10 };

/** Checks accounts until the signal aborts: those that differed or have moved soon, and all others in turn. */
export async function followChecks(options: CheckOptions, log: Logger): Promise<void> {
  const { signal } = options.node;
  const outage = new OutageLog(log, "the ledger is being checked against the node again");
  // One reading a block, which no public node notices.
  const everyMs = 0.6 * (options.stillMs ?? STILL_MS);
  const schedule = new Schedule(options);
  while (!signal.aborted) {
    const startedAt = performance.now();
    let hurries = false;
    try {
      hurries = (await schedule.tick()) && options.node.isLocal;
      outage.recover();
    } catch (error) {
      if (error instanceof NodeError)
        outage.fail(error.fault.kind, `the ledger is not being checked against the node: ${error.message}`, "warn");
      // The tail reports a database that is down.
      else if (!signal.aborted && !(classify(error) instanceof PassingError)) throw classify(error);
    }
    // Even in a hurry, it leaves the node and the database half of the time.
    await pause(hurries ? Math.min(everyMs, performance.now() - startedAt) : everyMs, signal);
  }
}

/** Decides whom the next reading asks about. */
export class Schedule {
  private readonly checker: Checker;
  private readonly after = { active: "", unexplained: "" };

  constructor(private readonly options: CheckOptions) {
    this.checker = new Checker(options);
  }

  /** Returns whether more accounts are waiting for their turn: some that have moved, or any that were never checked. */
  async tick(): Promise<boolean> {
    const { checker } = this;
    if (await checker.look()) return false;
    const isBehind = checker.waiting.length < MOST_WAITING && (await this.read());
    const problem = await checker.compareWaiting();
    if (problem) throw new NodeError("unavailable", problem);
    return isBehind;
  }

  private async read(): Promise<boolean> {
    const { checker, after } = this;
    const [sweep, active, unexplained] = await this.options.session.run((sql) =>
      Promise.all([
        readSweep(sql),
        readDueNames(sql, after.active, MOST.active),
        readUnexplainedNames(sql, after.unexplained, MOST.unexplained),
      ]),
    );
    [after.active, after.unexplained] = [active[MOST.active - 1] ?? "", unexplained[MOST.unexplained - 1] ?? ""];
    const urgent = [...new Set([...unexplained, ...checker.confirmation.names, ...active])].filter(
      (name) => !checker.waiting.some(({ open }) => open.has(name)),
    );
    const names = urgent.slice(0, MOST.active + MOST.unexplained);
    const room = ACCOUNTS_PER_READING - names.length;
    const from = checker.waiting.findLast(
      ({ swept, generation }) => swept !== undefined && generation === sweep.generation,
    )?.swept;
    const next = await this.nextNames(from ?? sweep.after, room);
    await checker.read([...names, ...(next ?? [])], sweep.generation, next && (next[room - 1] ?? ""));
    const sweepGoesOn = next?.length === room && !checker.waiting.some(({ swept }) => swept === "");
    // Accounts stay due while their reading waits, and are no reason to hurry then.
    const hasBacklog = after.active !== "" && urgent.length > MOST.active / 2;
    return hasBacklog || (!sweep.whole && sweepGoesOn);
  }

  /** A node that lists no names can still be asked about those that we know. */
  private nextNames(after: string, count: number): Promise<string[] | undefined> {
    return this.options.node
      .ask((rpc) => readAccountNames(rpc, after, count))
      .catch((error) => {
        if (!(error instanceof NodeError)) throw error;
        return undefined;
      });
  }
}
