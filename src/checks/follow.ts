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

const MOST_WAITING = 200;
/** Of one reading. The sweep has the rest. */
const MOST = { active: 70, unexplained: 10 };

/** Checks accounts until the signal aborts: those that differed or have moved soon, and all others in turn. */
export async function followChecks(options: CheckOptions, log: Logger): Promise<void> {
  const { signal } = options.node;
  const outage = new OutageLog(log, "the ledger is being checked against the node again");
  // One reading a block, which no public node notices.
  const everyMs = 0.6 * (options.stillMs ?? STILL_MS);
  const schedule = new Schedule(options);
  while (!signal.aborted) {
    try {
      await schedule.tick();
      outage.recover();
    } catch (error) {
      if (error instanceof NodeError)
        outage.fail(error.fault.kind, `the ledger is not being checked against the node: ${error.message}`, "warn");
      // The tail reports a database that is down.
      else if (!signal.aborted && !(classify(error) instanceof PassingError)) throw classify(error);
    }
    await pause(everyMs, signal);
  }
}

/** Decides whom the next reading asks about. */
export class Schedule {
  private readonly checker: Checker;
  private readonly after = { active: "", unexplained: "" };

  constructor(private readonly options: CheckOptions) {
    this.checker = new Checker(options);
  }

  async tick(): Promise<void> {
    const { checker } = this;
    if (await checker.look()) return;
    if (checker.waiting.length < MOST_WAITING) await this.read();
    const problem = await checker.compareWaiting();
    if (problem) throw new NodeError("unavailable", problem);
  }

  private async read(): Promise<void> {
    const { checker, after } = this;
    const [sweep, active, unexplained] = await this.options.session.run((sql) =>
      Promise.all([
        readSweep(sql),
        readDueNames(sql, after.active, MOST.active),
        readUnexplainedNames(sql, after.unexplained, MOST.unexplained),
      ]),
    );
    [after.active, after.unexplained] = [active[MOST.active - 1] ?? "", unexplained[MOST.unexplained - 1] ?? ""];
    const asked = new Set(checker.waiting.flatMap(({ open }) => [...open]));
    const urgent = [...new Set([...unexplained, ...checker.confirmation.names, ...active])].filter(
      (name) => !asked.has(name),
    );
    const names = urgent.slice(0, MOST.active + MOST.unexplained);
    const room = ACCOUNTS_PER_READING - names.length;
    const from = checker.waiting.findLast(
      ({ swept, generation }) => swept !== undefined && generation === sweep.generation,
    )?.swept;
    const next = await this.nextNames(from ?? sweep.after, room);
    await checker.read([...names, ...(next ?? [])], sweep.generation, next && (next[room - 1] ?? ""));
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
