import type { Format } from "./format.ts";
import { taxCsv } from "./tax-csv.ts";

const LABELS = { income: "reward", fee: "cost", transfer: "" };

export const KOINLY_CSV: Format = taxCsv(
  "koinly",
  "Date,Sent Amount,Sent Currency,Received Amount,Received Currency,Fee Amount,Fee Currency,Net Worth Amount,Net Worth Currency,Label,Description,TxHash",
  // Koinly skips a row whose time, amount and hash it has seen, so a transaction's id would not do.
  ({ type, id }, { date, sent, received, worth, comment }) => [
    date,
    ...sent,
    ...received,
    "",
    "",
    ...worth,
    LABELS[type],
    comment,
    id,
  ],
);
