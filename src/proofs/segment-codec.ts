import { type Block, type IndexedEvent, MAX_INT32 } from "../events/event.ts";
import { provedFields, requirePlainFields } from "./encoding.ts";
import { ProofError } from "./hash.ts";

/** A segment on its way to another operator: block times, and each event's proved fields followed by the unproved. */
export type PackedSegment = [times: number[], events: unknown[][]];

const MAX_EXTRA_LENGTH = 1 << 20;

export function packSegment(blocks: readonly Block[]): PackedSegment {
  const rows = blocks.flatMap(({ events }) =>
    events.map((event) => [...provedFields(event), event.virtual_op, event.trx_in_block, event.extra]),
  );
  return [blocks.map((block) => block.time), rows];
}

/** The proved fields are taken as they come: the segment's digest must be checked before they are used. */
export function unpackEvent(row: unknown[]): IndexedEvent {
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
  const placed =
    trx_id === null
      ? isCount(virtual_op) && virtual_op !== 0 && trx_in_block === null
      : virtual_op === 0 && isCount(trx_in_block);
  if (!placed || !(extra === null || isJsonObject(extra)))
    throw new ProofError("an event's unproved fields are malformed");
  const [symbol, vesting_symbol] = [amount === null ? null : "BLURT", vesting_amount === null ? null : "VESTS"];
  return requirePlainFields({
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
}

function isCount(value: unknown): boolean {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= MAX_INT32;
}

function isJsonObject(text: unknown): boolean {
  try {
    return (
      typeof text === "string" && text.length <= MAX_EXTRA_LENGTH && text.startsWith("{") && Boolean(JSON.parse(text))
    );
  } catch {
    return false;
  }
}
