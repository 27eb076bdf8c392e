import type { Format } from "./format.ts";
import { taxCsv } from "./tax-csv.ts";

export const COINTRACKING_CSV: Format = taxCsv(
  "cointracking",
  "Type,Buy Amount,Buy Currency,Sell Amount,Sell Currency,Fee,Fee Currency,Exchange,Trade-Group,Comment,Date,Tx-ID",
  ({ type, value, id }, { account, date, sent, received, comment }) => {
    const transfer = value > 0n ? "Deposit" : "Withdrawal";
    const name = { income: "Reward / Bonus", fee: "Other Fee", transfer }[type];
    // CoinTracking drops rows that share an id, as a transfer and its fee would with their transaction's.
    return [name, ...received, ...sent, "", "", "Blurt", account, comment, date, id];
  },
);
