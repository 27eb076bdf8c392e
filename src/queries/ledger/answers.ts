import { balancesDescriber, describeAmounts } from "../../contract/amounts.ts";
import type { LedgerEntry, Valued } from "../../contract/ledger.ts";
import { fromUnits } from "../../events/amounts.ts";
import { dayOf, formatTime } from "../../events/time.ts";
import { RATE } from "../../ledger/balances.ts";
import { blockSeqOf, idOf, type ListedEntry } from "../../ledger/entry.ts";
import { movementOf } from "../../ledger/movement.ts";
import { describeFiat, type Prices } from "../../ledger/prices.ts";
import type { OwnerLedger } from "./owner.ts";

export function describeRate(rate: bigint): string {
  return fromUnits(rate, RATE);
}

export function describeValue(prices: Prices, blurt: bigint, day: number): Valued {
  return { price: prices.on(day), fiat_value: describeFiat(prices.valueOf(blurt, day)) };
}

export function describeEntry(
  entry: ListedEntry,
  { owned, prices }: OwnerLedger,
  describeBalances = balancesDescriber(),
): LedgerEntry {
  const { effect, value } = movementOf(entry, owned);
  const described: LedgerEntry = {
    id: idOf(entry),
    account: entry.account,
    block_num: entry.number,
    block_seq: blockSeqOf(entry),
    timestamp: formatTime(entry.time),
    kind: entry.kind,
    effect,
    counterparty: entry.counterparty,
    trx_id: entry.trxId,
    memo: entry.memo,
    changes: describeAmounts(entry.changes),
    balances: describeBalances(entry.balances),
    vesting_rate: describeRate(entry.rate),
    basis: entry.basis,
  };
  if (entry.since !== undefined) described.since_block = entry.since;
  return prices ? Object.assign(described, describeValue(prices, value, dayOf(entry.time))) : described;
}
