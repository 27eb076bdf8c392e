// What no signature covers cannot be known to be true. It is held to what such an operation can carry.
import { type Asset, BLURT, parseAmount, VESTS } from "../events/amounts.ts";
import { fieldsOf, isAccountName } from "../events/decode.ts";
import { type IndexedEvent, TRANSACTION_ID } from "../events/event.ts";
import { OPERATIONS, type OpType } from "../events/operations.ts";
import { parseNodeTime } from "../events/time.ts";
import { ProofError } from "./hash.ts";

const MAX_UINT16 = 2 ** 16 - 1;
const MAX_UINT32 = 2 ** 32 - 1;
const MAX_TRANSACTION_BYTES = 65_536;
const MAX_AMOUNT_LENGTH = 32;
// A later node may add fields, and its operator is no liar. All of one operation's must fit in this much JSON.
const MAX_NEW_FIELDS_LENGTH = 128;

type Check = (value: unknown, event: IndexedEvent) => boolean;

const isCount = (value: unknown, max: number): boolean =>
  typeof value === "number" && Number.isInteger(value) && value >= 0 && value <= max;
const account: Check = (value) => typeof value === "string" && isAccountName(value);
const time: Check = (value) => parseNodeTime(value) !== undefined;
const amountOf =
  (asset: Asset): Check =>
  (value) =>
    parseAmount(value, asset) !== undefined && String(value).length <= MAX_AMOUNT_LENGTH;
const ESCROW: Record<string, Check> = { agent: account, escrow_id: (value) => isCount(value, MAX_UINT32) };

/** The fields that blurtd gives an operation beyond those of its events. */
const EXTRA_FIELDS: Partial<Record<OpType, Record<string, Check>>> = {
  transfer_to_vesting: { to: (value, event) => value === "" && event.account === event.counterparty },
  fill_vesting_withdraw: { withdrawn: (value, event) => event.amount === null && amountOf(VESTS)(value, event) },
  escrow_transfer: {
    ...ESCROW,
    fee: amountOf(BLURT),
    json_meta: (value) => typeof value === "string" && Buffer.byteLength(value) <= MAX_TRANSACTION_BYTES,
    ratification_deadline: time,
    escrow_expiration: time,
  },
  escrow_approve: { ...ESCROW, who: account, approve: (value) => typeof value === "boolean" },
  escrow_dispute: { ...ESCROW, who: account },
  escrow_release: { ...ESCROW, who: account, to: account },
  proposal_pay: {
    trx_id: (value) => typeof value === "string" && TRANSACTION_ID.test(value),
    op_in_trx: (value) => isCount(value, MAX_UINT16),
  },
};

export function requirePossibleFields(event: IndexedEvent): IndexedEvent {
  if (!hasPossiblePlace(event)) throw impossible(event, "place in its block");
  if (event.extra !== null && !hasPossibleExtra(event, event.extra)) throw impossible(event, "extra");
  return event;
}

/** Within a block, a transaction has one index, and an index one transaction. */
export function requireOneIndexEach(events: readonly IndexedEvent[]): void {
  const pairs = new Map<string | number | null, string | number | null>();
  for (const event of events) {
    const { trx_id: id, trx_in_block: index } = event;
    if (id === null) continue;
    if ((pairs.get(id) ?? index) !== index || (pairs.get(index) ?? id) !== id) throw impossible(event, "trx_in_block");
    pairs.set(id, index).set(index, id);
  }
}

function hasPossiblePlace({ trx_id, virtual_op, trx_in_block, block_seq }: IndexedEvent): boolean {
  // The largest block, of 2 MiB, holds fewer transactions than this.
  if (trx_id !== null) return virtual_op === 0 && isCount(trx_in_block, MAX_UINT16);
  // blurtd's number has 16 bits, and wraps to 0. A node that counts on gets further only in a block of many events.
  return trx_in_block === null && isCount(virtual_op, MAX_UINT16 + block_seq);
}

function hasPossibleExtra(event: IndexedEvent, extra: string): boolean {
  const isSecondEvent = event.role === OPERATIONS[event.op_type].parties[1]?.[1];
  if (isSecondEvent || typeof extra !== "string" || !extra.startsWith('{"')) return false;
  const fields: Record<string, unknown> = JSON.parse(extra);
  // Spaces and repeated names would be room for anything.
  if (JSON.stringify(fields) !== extra) return false;
  const known = EXTRA_FIELDS[event.op_type] ?? {};
  const proved = fieldsOf(OPERATIONS[event.op_type]);
  const added = Object.entries(fields).filter(([name]) => !Object.hasOwn(known, name));
  return (
    Object.entries(known).every(([name, check]) => !(name in fields) || check(fields[name], event)) &&
    added.every(([name]) => /^[a-z][a-z0-9_]*$/.test(name) && !proved.has(name)) &&
    JSON.stringify(Object.fromEntries(added)).length <= MAX_NEW_FIELDS_LENGTH
  );
}

function impossible({ block_num }: IndexedEvent, field: string): ProofError {
  return new ProofError(`an event of block ${Number(block_num)} has an impossible ${field}`);
}
