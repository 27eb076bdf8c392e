import { BLURT, fromUnits } from "../events/amounts.ts";
import { asText } from "./csv.ts";
import { LEDGER_COLUMNS, type LedgerRow } from "./ledger/rows.ts";

export interface CsvLayout {
  header: string;
  /** Whether it has columns from the event behind an entry. */
  withEvents: boolean;
  /** Undefined for a row that the format leaves out. */
  line(row: LedgerRow, isLast: boolean): string | undefined;
}

export const LEDGER_CSV: CsvLayout = {
  header: `\uFEFF${LEDGER_COLUMNS.map(({ name }) => name).join()},last_row`,
  withEvents: true,
  line(row, isLast) {
    const cells = LEDGER_COLUMNS.map(({ type, cell }) => (type === "text" ? asText(cell(row)) : cell(row)));
    return `${cells.join()},${isLast ? "true" : ""}`;
  },
};

export const KOINLY_CSV: CsvLayout = taxLayout(
  "Date,Sent Amount,Sent Currency,Received Amount,Received Currency,Fee Amount,Fee Currency,Net Worth Amount,Net Worth Currency,Label,Description,TxHash",
  ({ effect, entry }, { date, sent, received, comment }) => {
    const label = effect === "earned" ? "reward" : effect === "fee" ? "cost" : "";
    return [date, ...sent, ...received, "", "", "", "", label, comment, entry.trx_id];
  },
);

export const COINTRACKING_CSV: CsvLayout = taxLayout(
  "Type,Buy Amount,Buy Currency,Sell Amount,Sell Currency,Fee,Fee Currency,Exchange,Trade-Group,Comment,Date,Tx-ID",
  ({ effect, value, account, id }, { date, sent, received, comment }) => {
    const transfer = value > 0n ? "Deposit" : "Withdrawal";
    const type = effect === "earned" ? "Reward / Bonus" : effect === "fee" ? "Other Fee" : transfer;
    // CoinTracking drops rows that share an id, as a transfer and its fee would with their transaction's.
    return [type, ...received, ...sent, "", "", "Blurt", account, comment, date, id];
  },
);

function taxLayout(
  header: string,
  cellsOf: (row: LedgerRow, parts: { date: string; sent: string[]; received: string[]; comment: string }) => unknown[],
): CsvLayout {
  const side = (units: bigint): string[] => (units > 0n ? [fromUnits(units, BLURT), BLURT.symbol] : ["", ""]);
  return {
    header,
    withEvents: false,
    line(row) {
      const { entry, value } = row;
      if (value === 0n || row.carriedOver) return undefined;
      return cellsOf(row, {
        date: entry.timestamp.slice(0, 19).replace("T", " "),
        sent: side(-value),
        received: side(value),
        comment: asText(
          [entry.kind, entry.counterparty && `@${entry.counterparty}`, entry.memo].filter(Boolean).join(" "),
        ),
      }).join();
    },
  };
}
