import type { IndexedEvent } from "../events/event.ts";
import { provedFields, requirePlainFields } from "./encoding.ts";
import { ProofError } from "./hash.ts";
import { elementsOf } from "./json-elements.ts";
import { requirePossibleFields } from "./unproved.ts";

const RUN_BYTES = 256 * 1024;
// A run and one more event, whose text fills a transaction and is escaped twice over, fit in this. So do the times.
const MAX_PARSED_BYTES = 2 * 1024 * 1024;

/**
 * A segment on its way to another operator, as pieces of the JSON `[times, events]`: block times, and each event's
 * proved fields followed by the unproved. No run may be empty.
 */
export async function* packSegment(
  times: readonly number[],
  runs: AsyncIterable<readonly IndexedEvent[]>,
): AsyncGenerator<string> {
  yield `[${JSON.stringify(times)},[`;
  let separator = "";
  for await (const run of runs) {
    const rows = run.map((event) => [...provedFields(event), event.virtual_op, event.trx_in_block, event.extra]);
    yield separator + JSON.stringify(rows).slice(1, -1);
    separator = ",";
  }
  yield "]]";
}

/** A packed segment's JSON. Its events are parsed a run at a time, and again at each call. */
export function openSegment(json: Buffer): { times: number[]; runs(): Generator<IndexedEvent[]> } {
  const [times, rows] = elementsOf(json);
  if (!times || !rows) throw new ProofError("a segment is malformed");
  return {
    times: JSON.parse(textOf(times)),
    *runs() {
      for (const run of elementsOf(rows, RUN_BYTES)) yield JSON.parse(`[${textOf(run)}]`).map(unpackEvent);
    },
  };
}

function textOf(json: Buffer): string {
  if (json.length <= MAX_PARSED_BYTES) return json.toString();
  throw new ProofError("a segment holds a value that is too long");
}

/** The proved fields are taken as they come: the segment's digest must be checked before they are used. */
function unpackEvent(row: unknown[]): IndexedEvent {
  const [
    block_num,
    block_seq,
    timestamp,
    op_type,
    role,
    account,
    counterparty,
    amount,
    vesting_amount,
    memo,
    author,
    permlink,
    request_id,
    trx_id,
    op_in_trx,
    virtual_op,
    trx_in_block,
    extra,
  ] = row;
  const [symbol, vesting_symbol] = [amount === null ? null : "BLURT", vesting_amount === null ? null : "VESTS"];
  const event = requirePlainFields({
    account,
    role,
    op_type,
    block_num,
    block_seq,
    trx_id,
    op_in_trx,
    virtual_op,
    timestamp,
    amount,
    symbol,
    vesting_amount,
    vesting_symbol,
    counterparty,
    memo,
    author,
    permlink,
    request_id,
    trx_in_block,
    extra,
  } as IndexedEvent);
  return requirePossibleFields(event);
}
