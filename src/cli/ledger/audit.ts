import { auditBalances } from "../../checks/audit.ts";
import { requireNodeUrls } from "../../config/settings.ts";
import { fromUnits } from "../../events/amounts.ts";
import { addChanges, BALANCES, type Changes, FIELDS, noBalances } from "../../ledger/balances.ts";
import { FatalError } from "../../runtime/errors.ts";
import { refreshBalances } from "../../store/balances/refresh.ts";
import type { Context } from "../context.ts";
import { buildLedger } from "./ledger.ts";

export async function auditBalancesCommand(context: Context, repair = false): Promise<void> {
  const { settings, log } = context;
  await using ledger = await buildLedger(context, requireNodeUrls(settings));
  log.info("checking every account's balances against the node");
  const { block, checked, undecided, unexplained } = await auditBalances(ledger.checks, repair ? "anew" : "all");
  await ledger.runner.query(refreshBalances);
  const found = { block, checked_accounts: checked, undecided_accounts: undecided.length };
  if (checked === 0) throw new FatalError("no account could be compared with the node's");
  if (undecided.length > 0)
    log.warn(
      { accounts: undecided.slice(0, 20) },
      `${undecided.length} accounts could not be compared; try again when the chain has moved`,
    );
  if (unexplained.length === 0) return log.info(found, "the audit found nothing unexplained");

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
