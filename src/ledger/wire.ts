// How operations are laid out in a binary transaction, whose size decides its fee.
import { isAccountName } from "../events/decode.ts";
import type { Operation } from "../events/event.ts";
import type { FeeRates, SignedFacts, TransactionFacts } from "./facts.ts";

// biome-ignore lint/suspicious/noExplicitAny: a node's JSON. A value of the wrong shape throws, or makes the size NaN.
type Json = any;
type Size = (value: Json) => number;

const varint = (value: number): number => (value < 128 ? 1 : 1 + varint(value >>> 7));
const fixed =
  (bytes: number): Size =>
  () =>
    bytes;
const listOf =
  (item: Size): Size =>
  (items: Json[]) =>
    items.reduce((sum, value) => sum + item(value), varint(items.length));
const optional =
  (size: Size): Size =>
  (value) =>
    value == null ? 1 : 1 + size(value);
const prefixed = (bytes: number): number => varint(bytes) + bytes;
const utf8 = new TextEncoder();

const text: Size = (value: string) => prefixed(/^[\0-\x7f]*$/.test(value) ? value.length : utf8.encode(value).length);
const hex: Size = (value: string) => prefixed(value.length / 2);
const [flag, short, word, time, long, asset, key, signature] = [1, 2, 4, 4, 8, 16, 33, 65].map(fixed) as [
  Size,
  Size,
  Size,
  Size,
  Size,
  Size,
  Size,
  Size,
];
const extensions: Size = (value) => listOf(flag)(value ?? []);
const weighted = (size: Size): Size => listOf(([holder]) => size(holder) + 2);
const authority: Size = (value) => 4 + weighted(text)(value.account_auths) + weighted(key)(value.key_auths);
const authorities = { owner: authority, active: authority, posting: authority, memo_key: key, json_metadata: text };
const commentExtensions = listOf((extension) => {
  const { beneficiaries } = extensionValue(extension);
  return 1 + (beneficiaries ? listOf(({ account }) => text(account) + 2)(beneficiaries) : 2);
});
const transfer = { from: text, to: text, amount: asset, memo: text };
const escrow = { from: text, to: text, agent: text, escrow_id: word };

interface Layout {
  /** The fields that name the accounts whose authority it needs. */
  payers: string[];
  fields: Record<string, Size>;
  /** For an operation without events: the fields that the rules read. */
  kept?: string[];
}

const layout = (payer: string | string[], fields: Layout["fields"], kept?: string[]): Layout => ({
  payers: [payer].flat(),
  fields,
  kept,
});

const LAYOUTS = new Map<string, Layout>(
  Object.entries({
    vote: layout("voter", { voter: text, author: text, permlink: text, weight: short }),
    comment: layout("author", {
      parent_author: text,
      parent_permlink: text,
      author: text,
      permlink: text,
      title: text,
      body: text,
      json_metadata: text,
    }),
    comment_options: layout("author", {
      author: text,
      permlink: text,
      max_accepted_payout: asset,
      allow_votes: flag,
      allow_curation_rewards: flag,
      extensions: commentExtensions,
    }),
    delete_comment: layout("author", { author: text, permlink: text }),
    custom: layout("required_auths", { required_auths: listOf(text), id: short, data: hex }),
    custom_json: layout(["required_auths", "required_posting_auths"], {
      required_auths: listOf(text),
      required_posting_auths: listOf(text),
      id: text,
      json: text,
    }),

    transfer: layout("from", transfer),
    transfer_to_savings: layout("from", transfer),
    transfer_from_savings: layout("from", { ...transfer, request_id: word }),
    cancel_transfer_from_savings: layout("from", { from: text, request_id: word }),
    transfer_to_vesting: layout("from", { from: text, to: text, amount: asset }),
    withdraw_vesting: layout("account", { account: text, vesting_shares: asset }),
    set_withdraw_vesting_route: layout(
      "from_account",
      { from_account: text, to_account: text, percent: short, auto_vest: flag },
      ["from_account", "to_account", "percent", "auto_vest"],
    ),
    delegate_vesting_shares: layout("delegator", { delegator: text, delegatee: text, vesting_shares: asset }),
    claim_reward_balance: layout("account", { account: text, reward_blurt: asset, reward_vests: asset }),
    escrow_transfer: layout("from", {
      ...escrow,
      blurt_amount: asset,
      fee: asset,
      json_meta: text,
      ratification_deadline: time,
      escrow_expiration: time,
    }),
    escrow_approve: layout("who", { ...escrow, who: text, approve: flag }),
    escrow_dispute: layout("who", { ...escrow, who: text }),
    escrow_release: layout("who", { ...escrow, who: text, receiver: text, blurt_amount: asset }),

    account_create: layout("creator", { fee: asset, creator: text, new_account_name: text, ...authorities }, [
      "creator",
      "fee",
      "new_account_name",
    ]),
    claim_account: layout("creator", { creator: text, fee: asset, extensions }, ["creator", "fee"]),
    create_claimed_account: layout("creator", { creator: text, new_account_name: text, ...authorities, extensions }, [
      "new_account_name",
    ]),
    account_update: layout("account", {
      account: text,
      owner: optional(authority),
      active: optional(authority),
      posting: optional(authority),
      memo_key: optional(key),
      json_metadata: text,
      posting_json_metadata: text,
      extensions,
    }),
    request_account_recovery: layout("recovery_account", {
      recovery_account: text,
      account_to_recover: text,
      new_owner_authority: authority,
      extensions,
    }),
    recover_account: layout([], {
      account_to_recover: text,
      new_owner_authority: authority,
      recent_owner_authority: authority,
      extensions,
    }),
    change_recovery_account: layout("account_to_recover", {
      account_to_recover: text,
      new_recovery_account: text,
      extensions,
    }),

    witness_update: layout("owner", { owner: text, url: text, block_signing_key: key, props: fixed(20), fee: asset }, [
      "owner",
      "block_signing_key",
    ]),
    witness_set_properties: layout(
      [],
      { owner: text, props: listOf(([name, value]) => text(name) + hex(value)), extensions },
      ["owner", "props"],
    ),
    account_witness_vote: layout("account", { account: text, witness: text, approve: flag }, [
      "account",
      "witness",
      "approve",
    ]),
    account_witness_proxy: layout("account", { account: text, proxy: text }, ["account", "proxy"]),
    decline_voting_rights: layout("account", { account: text, decline: flag }, ["account", "decline"]),
    create_proposal: layout(
      "creator",
      {
        creator: text,
        receiver: text,
        start_date: time,
        end_date: time,
        daily_pay: asset,
        subject: text,
        permlink: text,
        extensions,
      },
      ["creator"],
    ),
    update_proposal_votes: layout("voter", { voter: text, proposal_ids: listOf(long), approve: flag, extensions }),
    remove_proposal: layout("proposal_owner", { proposal_owner: text, proposal_ids: listOf(long), extensions }),
  }),
);

// The reference block's number and prefix, and the expiry.
const TRANSACTION_HEADER_BYTES = 10;
const FEE_EXTENSION = 3;
const ACCOUNT_FIELDS = /^(creator|new_account_name|owner|account|witness|from_account|to_account)$/;

/** Without its type tag. Undefined for an operation that is not laid out as the table has it. */
export function operationBytes([type, body]: Operation): number | undefined {
  const fields = LAYOUTS.get(type)?.fields;
  try {
    let bytes = 0;
    for (const field in fields) bytes += (fields[field] as Size)(body[field]);
    return fields && Number.isInteger(bytes) ? bytes : undefined;
  } catch {
    return undefined;
  }
}

/** From a `get_block` result in which each byte that is not UTF-8 has become one ASCII character. */
export function signedFactsOf(block: Json): SignedFacts {
  const facts: SignedFacts = { rates: ratesIn(block.extensions), transactions: [] };
  for (const [index, { operations, signatures = [], extensions: added }] of block.transactions.entries()) {
    const transaction: TransactionFacts = {
      id: block.transaction_ids[index],
      operations: operations.length,
      bytes: TRANSACTION_HEADER_BYTES + varint(operations.length) + extensions(added) + listOf(signature)(signatures),
      payers: [],
      others: [],
    };
    for (const [place, operation] of operations.entries()) {
      if (!addOperation(transaction, place, operation)) facts.unknown = String(operation[0]).slice(0, 60);
    }
    facts.transactions.push(transaction);
  }
  return facts;
}

function addOperation(transaction: TransactionFacts, place: number, operation: Operation): boolean {
  const [type, body] = operation;
  const bytes = operationBytes(operation);
  if (bytes === undefined) return false;
  const { payers, kept } = LAYOUTS.get(type) as Layout;
  const names = payers.flatMap((field) => body[field]);
  const named = [...names, ...(kept ?? []).filter((field) => ACCOUNT_FIELDS.test(field)).map((field) => body[field])];
  if (!named.every((name) => typeof name === "string" && isAccountName(name))) return false;
  transaction.bytes += 1 + bytes;
  transaction.payers = [...new Set([...transaction.payers, ...(names as string[])])];
  if (kept) transaction.others.push([place, type, Object.fromEntries(kept.map((field) => [field, body[field]]))]);
  return true;
}

/** Builds and calls spell an extension as `[id, value]` or as `{type, value}`. */
function extensionValue(extension: Json): Json {
  return extension.value ?? extension[1];
}

function ratesIn(headerExtensions: Json): FeeRates | undefined {
  if (!Array.isArray(headerExtensions)) return undefined;
  const found = headerExtensions.find(
    (extension) => extension?.[0] === FEE_EXTENSION || extension?.type === "fee_info",
  );
  const value = found && extensionValue(found);
  const rates = { flat: Number(value?.operation_flat_fee), perKilobyte: Number(value?.bandwidth_kbytes_fee) };
  return Object.values(rates).every((rate) => Number.isSafeInteger(rate) && rate >= 0) ? rates : undefined;
}
