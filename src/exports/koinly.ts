import type { Format } from "./format.ts";
import { taxCsv } from "./tax-csv.ts";

export const KOINLY_CSV: Format = taxCsv(
  "koinly",
  "Date,Sent Amount,Sent Currency,Received Amount,Received Currency,Fee Amount,Fee Currency,Net Worth Amount,Net Worth Currency,Label,Description,TxHash",
  ({ effect, entry }, { date, sent, received, comment }) => {
    const label = effect === "earned" ? "reward" : effect === "fee" ? "cost" : "";
    return [date, ...sent, ...received, "", "", "", "", label, comment, entry.trxId];
  },
);
