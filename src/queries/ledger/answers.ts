import { describeAmounts } from "../../contract/amounts.ts";
import type { LedgerEntry } from "../../contract/ledger.ts";
import { fromUnits } from "../../events/amounts.ts";
import { formatTime } from "../../events/time.ts";
import { RATE } from "../../ledger/balances.ts";
import { blockSeqOf, idOf, type ListedEntry } from "../../ledger/entry.ts";

export function describeRate(rate: bigint): string {
  return fromUnits(rate, RATE);
}

export function describeEntry(entry: ListedEntry): LedgerEntry {
  return {
    id: idOf(entry),
    block_num: entry.number,
    block_seq: blockSeqOf(entry),
    timestamp: formatTime(entry.time),
    kind: entry.kind,
    counterparty: entry.counterparty,
    trx_id: entry.trxId,
    memo: entry.memo,
    changes: describeAmounts(entry.changes),
    balances: describeAmounts(entry.balances),
    vesting_rate: describeRate(entry.rate),
    basis: entry.basis,
    ...(entry.since !== undefined && { since_block: entry.since }),
  };
}
