// The 1,774 blocks of a real blurtd 0.7.0 on a private chain, with that node's own balances after each.
import type { AppliedOperation } from "../events/event.ts";
import type { BlockReplies, SignedBlock } from "./blocks.ts";
import { readExactReplies } from "./recording.ts";

/** Fields of `get_accounts`, such as `balance: "1.000 BLURT"`. */
export type NodeAccount = Record<string, string>;

/** What a node holds after a block. */
export interface NodeState {
  dgp: Record<string, string>;
  accounts: Record<string, NodeAccount>;
}

export interface LedgerRecording {
  blocks: BlockReplies[];
  /** From genesis on, so the index is the block's number. */
  states: NodeState[];
}

export const recordedFile = (name: string): URL => new URL(`recording/ledger/${name}`, import.meta.url);

let loading: Promise<LedgerRecording> | undefined;

/** Read once and shared, so it must not be changed. */
export function loadLedgerRecording(): Promise<LedgerRecording> {
  loading ??= load();
  return loading;
}

async function load(): Promise<LedgerRecording> {
  const operations = await readExactReplies<AppliedOperation[]>(recordedFile("ops.jsonl.gz"));
  const blocks = await readExactReplies<SignedBlock>(recordedFile("blocks.jsonl.gz"));
  const states: NodeState[] = [];
  // Each line has only the accounts that changed.
  for (const { dgp, accounts: changed } of await readExactReplies<NodeState>(recordedFile("balances.jsonl.gz"))) {
    const before = states.at(-1);
    const accounts = { ...before?.accounts };
    for (const [name, fields] of Object.entries(changed))
      accounts[name] = {
        name,
        created: accounts[name]?.created ?? before?.dgp.time ?? "1970-01-01T00:00:00",
        ...fields,
      };
    states.push({ dgp, accounts });
  }
  return { blocks: blocks.map((block, index) => ({ block, operations: operations[index] ?? [] })), states };
}
