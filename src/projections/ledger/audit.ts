import type { Changes } from "../../ledger/balances.ts";
import { NodeError } from "../../node/rpc/fault.ts";
import { FatalError } from "../../runtime/errors.ts";
import { pause } from "../../runtime/waiting.ts";
import { readDueNames } from "../../store/ledger/accounts.ts";
import { readUnexplained } from "../../store/ledger/checks.ts";
import { ledgerHeight } from "../../store/ledger/state.ts";
import type { Runner } from "../runner.ts";
import { ACCOUNTS_PER_READING, Checker } from "./checker.ts";
import type { LedgerOptions } from "./ledger.ts";
import { readAccountNames } from "./node-accounts.ts";
import { openNodes } from "./nodes.ts";
import { takeReading } from "./readings.ts";

export interface BalanceAudit {
  block: number;
  checked: number;
  /** Accounts that differ from the node's, but by another amount at each reading. */
  undecided: number;
  /** All that has ever been booked as unexplained, by account. */
  unexplained: { account: string; changes: Changes }[];
}

/** Checks every account of the node now, or only those that have moved since their last check. */
export async function auditBalances(
  runner: Runner,
  { nodes, chainId, scope }: Pick<LedgerOptions, "nodes" | "chainId"> & { scope: "all" | "unopened" },
  signal: AbortSignal,
): Promise<BalanceAudit> {
  const checker = new Checker(runner.session, openNodes(nodes), chainId, signal);
  const namesAfter = (after: string): Promise<string[]> =>
    scope === "all"
      ? checker.ask((node) => node.ask((rpc) => readAccountNames(rpc, after, ACCOUNTS_PER_READING), signal))
      : runner.query((sql) => readDueNames(sql, after, ACCOUNTS_PER_READING));
  async function check(names: string[], endsSweep = false): Promise<number> {
    const reading = await checker.ask((node) => takeReading(node, names, signal));
    await checker.judge(reading, (sweep) => {
      sweep.whole ||= endsSweep;
    });
    return reading.balances.size;
  }
  async function checkSuspects(): Promise<void> {
    const ripe = checker.ripeSuspects();
    for (let at = 0; at < ripe.length; at += ACCOUNTS_PER_READING)
      await check(ripe.slice(at, at + ACCOUNTS_PER_READING));
  }

  let checked = 0;
  try {
    for (let names = await namesAfter(""); names.length > 0; names = await namesAfter(names.at(-1) as string)) {
      checked += await check(names);
      await checkSuspects();
    }
    while (checker.suspects.size > 0) {
      await pause(500, signal);
      await checkSuspects();
    }
    if (scope === "all") await check([], true);
  } catch (error) {
    if (!(error instanceof NodeError)) throw error;
    throw new FatalError(`the balances cannot be checked: ${error.message}`);
  }
  const [block, unexplained] = [await runner.query(ledgerHeight), await runner.query(readUnexplained)];
  return { block, checked, undecided: checker.undecided, unexplained };
}
