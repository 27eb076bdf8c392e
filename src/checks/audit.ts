import type { Changes } from "../ledger/balances.ts";
import { readAccountNames } from "../node/accounts.ts";
import { NodeError } from "../node/rpc/fault.ts";
import { FatalError } from "../runtime/errors.ts";
import { pause } from "../runtime/waiting.ts";
import { readCheckedAccounts, readUnexplainedNames } from "../store/adjustments/accounts.ts";
import { forgetChecks, readSweep } from "../store/adjustments/sweep.ts";
import type { Queryable } from "../store/connection.ts";
import { readDueNames } from "../store/ledger/accounts.ts";
import { ledgerHeight } from "../store/ledger/state.ts";
import { ACCOUNTS_PER_READING, Checker, type CheckOptions, STILL_MS } from "./checker.ts";

const MOST_WAITING = 1000;
/** An account that no reading of so many says anything of is given up. */
const ROUNDS = 12;

export interface BalanceAudit {
  block: number;
  checked: number;
  /** The accounts that no reading could be compared for. */
  undecided: string[];
  /** The sum of each account's unexplained entries. */
  unexplained: { account: string; changes: Changes }[];
}

/** Checks every account of the node now, also after forgetting all that was found; or only those that have moved. */
export async function auditBalances(options: CheckOptions, scope: "all" | "anew" | "moved"): Promise<BalanceAudit> {
  const { session, node, stillMs = STILL_MS } = options;
  const [checker, open] = [new Checker(options), new Set<string>()];
  let checked = 0;
  checker.onChecked = (name, exists) => void (open.delete(name) && exists && checked++);
  async function look(): Promise<void> {
    const problem = await checker.look();
    if (problem) throw new NodeError("unavailable", problem);
  }
  async function compareUntil(waiting: number): Promise<void> {
    for (await checker.compareWaiting(); checker.waiting.length > waiting; await checker.compareWaiting()) {
      await pause(stillMs / 10, node.signal);
      await look();
    }
  }
  const namesAfter = (after: string): Promise<string[]> =>
    scope !== "moved"
      ? node.ask((rpc) => readAccountNames(rpc, after, ACCOUNTS_PER_READING))
      : session.run((sql) => readDueNames(sql, after, ACCOUNTS_PER_READING));

  try {
    await look();
    let names = await namesAfter("");
    // Only now that the node has answered.
    if (scope === "anew") await session.run((sql) => sql.batch([sql`begin`, ...forgetChecks(sql), sql`commit`]));
    const { generation } = await session.run(readSweep);
    while (names.length > 0) {
      const next = await namesAfter(names.at(-1) as string);
      for (const name of names) open.add(name);
      await checker.read(names, generation, scope !== "moved" && next.length === 0 ? "" : undefined);
      await compareUntil(MOST_WAITING);
      await look();
      names = next;
    }
    await compareUntil(0);
    for (let round = 0; round < ROUNDS && open.size > 0; round++) {
      await pause(0.6 * stillMs, node.signal);
      await look();
      names = [...open];
      for (let at = 0; at < names.length; at += ACCOUNTS_PER_READING)
        await checker.read(names.slice(at, at + ACCOUNTS_PER_READING), generation);
      await compareUntil(0);
    }
  } catch (error) {
    if (!(error instanceof NodeError)) throw error;
    throw new FatalError(`the balances cannot be checked: ${error.message}`);
  }
  const unexplained: BalanceAudit["unexplained"] = [];
  for (let after: string | undefined = ""; after !== undefined; ) {
    const from: string = after;
    after = await session.run((sql) => addUnexplained(sql, from, unexplained));
  }
  return { block: await session.run(ledgerHeight), checked, undecided: [...open], unexplained };
}

/** Returns the last name that it looked at. */
async function addUnexplained(
  sql: Queryable,
  after: string,
  found: BalanceAudit["unexplained"],
): Promise<string | undefined> {
  const names = await readUnexplainedNames(sql, after, ACCOUNTS_PER_READING);
  const { accounts } = await readCheckedAccounts(sql, names);
  for (const account of names) {
    const newest = accounts.get(account)?.adjustments.unexplained.at(-1);
    if (newest) found.push({ account, changes: newest.total });
  }
  return names.at(-1);
}
