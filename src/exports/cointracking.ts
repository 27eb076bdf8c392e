import { idOf } from "../ledger/entry.ts";
import type { Format } from "./format.ts";
import { taxCsv } from "./tax-csv.ts";

export const COINTRACKING_CSV: Format = taxCsv(
  "cointracking",
  "Type,Buy Amount,Buy Currency,Sell Amount,Sell Currency,Fee,Fee Currency,Exchange,Trade-Group,Comment,Date,Tx-ID",
  ({ effect, value, entry }, { date, sent, received, comment }) => {
    const transfer = value > 0n ? "Deposit" : "Withdrawal";
    const type = effect === "earned" ? "Reward / Bonus" : effect === "fee" ? "Other Fee" : transfer;
    // CoinTracking drops rows that share an id, as a transfer and its fee would with their transaction's.
    return [type, ...received, ...sent, "", "", "Blurt", entry.account, comment, date, idOf(entry)];
  },
);
