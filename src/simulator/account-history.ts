import type { AppliedOperation } from "../events/event.ts";
import type { Misbehaviour } from "./node.ts";

export type HistoryEntry = [index: number, operation: AppliedOperation];

export interface HistoryPlugin {
  /** rocksdb gives one row more than asked for. */
  kind: "rocksdb" | "chainbase";
  maxLimit?: number;
}

/** Adds `get_account_history` to a node, from entries in rising order. */
export function accountHistory(
  entriesOf: (account: string) => readonly HistoryEntry[],
  { kind, maxLimit = 10_000 }: HistoryPlugin,
): Misbehaviour {
  return ({ calls: [call], respond }) => {
    if (call?.method !== "get_account_history") return undefined;
    const [account, typedStart, limit] = call.params as [string, number, number];
    const start = typedStart < 0 ? Number.POSITIVE_INFINITY : typedStart;
    if (limit > start || limit > maxLimit) {
      const message = `Assert Exception:${limit > start ? "start must be greater than limit" : "limit is greater than maximum allowed"}`;
      return respond([{ jsonrpc: "2.0", error: { code: -32003, message }, id: call.id }]);
    }
    const entries = entriesOf(account);
    const end = entries.findLastIndex(([index]) => index <= start) + 1;
    const result = entries.slice(Math.max(0, end - limit - (kind === "rocksdb" ? 1 : 0)), end);
    return respond([{ jsonrpc: "2.0", result, id: call.id }]);
  };
}
