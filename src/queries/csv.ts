import { changeOf } from "../events/effects.ts";
import type { WalletEvent } from "../events/event.ts";
import type { Entry } from "./event-export.ts";

const FIELDS = [
  "timestamp",
  "account",
  "op_type",
  "role",
  "counterparty",
  "amount",
  "symbol",
  "vesting_amount",
  "vesting_symbol",
  "memo",
  "author",
  "permlink",
  "request_id",
  "block_num",
  "block_seq",
  "trx_id",
  "op_in_trx",
  "virtual_op",
] as const satisfies readonly (keyof WalletEvent)[];

/** Without the byte order mark, spreadsheets do not read the file as UTF-8. */
export const CSV_HEADER: string = `\uFEFF${FIELDS.join()},effect,blurt_in,blurt_out,vests_in,vests_out,last_row\r\n`;

// Where a spreadsheet may take a cell to start: some split at semicolons and tabs, whatever the quotes say.
const FORMULA = /(^|[;\t\r\n])(?=[ "]*[=+\-@＝＋－＠])|^(?=[\t\r\n])/g;

/** `ends` marks the final row, so that a file that was cut off shows it. */
export function csvRows(entries: readonly Entry[], ends: boolean): string {
  const rows = entries.map(({ event, effect, routed }, index) => {
    const { blurt_in, blurt_out, vests_in, vests_out } = changeOf(event, effect, routed);
    const cells = FIELDS.map((field) =>
      field === "memo" || field === "permlink" ? asText(event[field]) : event[field],
    );
    return `${[...cells, effect, blurt_in, blurt_out, vests_in, vests_out, ends && index === entries.length - 1 ? "true" : ""].join()}\r\n`;
  });
  return rows.join("");
}

function asText(text: string | null): string | null {
  if (!text) return text;
  return `"${text.replaceAll("\0", "␀").replace(FORMULA, "$1'").replaceAll('"', '""')}"`;
}
