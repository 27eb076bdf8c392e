import { describePeriod } from "../contract/answers.ts";
import { invalid } from "../contract/errors.ts";
import { parseOwner } from "../contract/owner.ts";
import { parsePeriod } from "../contract/request.ts";
import type { WalletEvent } from "../events/event.ts";
import { asText, CSV_TYPE, csvBody } from "./csv.ts";
import type { Format } from "./format.ts";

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

export const EVENTS_CSV: Format = {
  ending: "-events.csv",
  type: CSV_TYPE,
  async open({ history }, request, signal) {
    const { accounts, zone, currency } = parseOwner(request);
    if (currency) throw invalid("currency", "plain events have no value; the ledger's formats do");
    if (accounts.length > 1)
      throw invalid("accounts", "plain events are of one account; the ledger's formats take several");
    const period = describePeriod(parsePeriod(request, Number.POSITIVE_INFINITY, zone));
    const events = await history.openExport({ ...request, account: accounts[0], ...period }, signal);
    // Without the byte order mark, spreadsheets do not read the file as UTF-8.
    const body = csvBody(events, `\uFEFF${FIELDS.join()},last_row`, async (within) =>
      csvRows(await events.read(within), events.done),
    );
    return { window: events.window, period: events.period, body };
  },
};

/** `ends` marks the final row, so that a file that was cut off shows it. */
export function csvRows(events: readonly WalletEvent[], ends: boolean): string {
  if (events.length === 0) return "";
  return `${events.map(cellsOf).join("\r\n")}${ends ? "true" : ""}\r\n`;
}

// Spelled out in the order of FIELDS, because a look-up by name for each cell is slow.
function cellsOf(event: WalletEvent): string {
  return [
    event.timestamp,
    event.account,
    event.op_type,
    event.role,
    event.counterparty,
    event.amount,
    event.symbol,
    event.vesting_amount,
    event.vesting_symbol,
    asText(event.memo),
    event.author,
    asText(event.permlink),
    event.request_id,
    event.block_num,
    event.block_seq,
    event.trx_id,
    event.op_in_trx,
    event.virtual_op,
    "",
  ].join();
}
