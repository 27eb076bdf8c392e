import type { AppliedOperation, Operation } from "../events/event.ts";
import type { RpcReply } from "./methods.ts";
import type { Misbehaviour } from "./node.ts";

export type HistoryEntry = [index: number, operation: AppliedOperation];

export interface HistoryPlugin {
  /** rocksdb gives one row more than asked for. */
  kind: "rocksdb" | "chainbase";
  maxLimit?: number;
}

export type Outcome = Pick<RpcReply, "result" | "error">;
type EntriesOf = (account: string) => readonly HistoryEntry[];

const ACCOUNT_FIELDS = new Set(
  `account account_to_recover agent author benefactor comment_author creator curator delegatee delegator from from_account
  new_account_name owner parent_author producer proposal_owner proxy receiver recovery_account required_auths
  required_posting_auths to to_account voter witness`.split(/\s+/),
);

/** Whether an operation belongs in an account's history: here, whenever it names the account. */
export function concerns([, body]: Operation, account: string): boolean {
  return Object.entries(body as object).some(
    ([field, value]) => ACCOUNT_FIELDS.has(field) && [value].flat().includes(account),
  );
}

export function failedAssertion(message: string): Outcome {
  return { error: { code: -32003, message: `Assert Exception:${message}` } };
}

/** What `get_account_history` gives, from entries in rising order. */
export function historyPage(
  entriesOf: EntriesOf,
  { kind, maxLimit = 10_000 }: HistoryPlugin,
  params: unknown[],
): Outcome {
  const [account, typedStart, limit] = params as [string, number, number];
  const start = typedStart < 0 ? Number.POSITIVE_INFINITY : typedStart;
  if (limit > start) return failedAssertion("start must be greater than limit");
  if (limit > maxLimit) return failedAssertion("limit is greater than maximum allowed");
  const entries = entriesOf(account);
  const end = entries.findLastIndex(([index]) => index <= start) + 1;
  return { result: entries.slice(Math.max(0, end - limit - (kind === "rocksdb" ? 1 : 0)), end) };
}

/** Adds `get_account_history` to a node. */
export function accountHistory(entriesOf: EntriesOf, plugin: HistoryPlugin): Misbehaviour {
  return ({ calls, replies, respond }) => {
    const isHistory = ({ method }: { method: string }): boolean => method === "get_account_history";
    if (!calls.some(isHistory)) return undefined;
    const sound = calls.every(isHistory) ? [] : replies();
    return respond(
      calls.map((call, place) =>
        isHistory(call)
          ? { jsonrpc: "2.0", ...historyPage(entriesOf, plugin, call.params), id: call.id }
          : (sound[place] as RpcReply),
      ),
    );
  };
}
