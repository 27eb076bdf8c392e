import { requireNodeUrls } from "../../config/settings.ts";
import { fromUnits } from "../../events/amounts.ts";
import { addChanges, BALANCES, type Changes, FIELDS, noBalances } from "../../ledger/balances.ts";
import { auditBalances } from "../../projections/ledger/audit.ts";
import { FatalError } from "../../runtime/errors.ts";
import type { Context } from "../context.ts";
import { buildLedger } from "./ledger.ts";

export async function auditBalancesCommand(context: Context): Promise<void> {
  const { settings, log, signal } = context;
  await using ledger = await buildLedger(context, requireNodeUrls(settings));
  const { runner, nodes, chainId } = ledger;
  log.info("checking every account's balances against the node");
  const { block, checked, undecided, unexplained } = await auditBalances(
    runner,
    { nodes, chainId, scope: "all" },
    signal,
  );
  const found = { block, checked_accounts: checked, undecided_accounts: undecided };
  const drift = `${undecided} accounts differ from the node's by another amount at each reading, and are now estimated`;
  if (unexplained.length === 0 && undecided > 0) throw new FatalError(drift);
  if (unexplained.length === 0) return log.info(found, "the audit found nothing unexplained");
  if (undecided > 0) log.warn(drift);

  const total = noBalances();
  for (const { account, changes } of unexplained) {
    log.warn({ account }, `unexplained: ${describeChanges(changes)}`);
    addChanges(total, changes);
  }
  log.info(found, "balances checked");
  const accounts = unexplained.length === 1 ? "1 account has" : `${unexplained.length} accounts have`;
  throw new FatalError(`${accounts} unexplained entries, in all: ${describeChanges(total)}`);
}

function describeChanges(changes: Changes): string {
  const described = FIELDS.flatMap((field) => {
    const [units, asset] = [changes[field], BALANCES[field]];
    return units ? `${field} ${units > 0n ? "+" : ""}${fromUnits(units, asset)} ${asset.symbol}` : [];
  });
  return described.join(", ") || "they cancel out";
}
