// The blocks of a real blurtd on a private chain, with that node's own balances after each.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { AppliedOperation } from "../events/event.ts";
import type { BlockReplies, SignedBlock } from "./blocks.ts";
import { readExactReplies } from "./recording.ts";

/** Fields of `get_accounts`, such as `balance: "1.000 BLURT"`. */
export type NodeAccount = Record<string, string>;

export type NodeAccounts = Record<string, NodeAccount>;

/** What a node holds after a block. */
export interface NodeState {
  dgp: Record<string, string>;
  accounts: NodeAccounts;
}

export interface LedgerRecording {
  blocks: BlockReplies[];
  /** From genesis on, so the index is the block's number. */
  states: NodeState[];
  genesisFile: string;
}

/** 1,774 blocks of blurtd 0.7.0, through hardforks 0 to 7. */
const USUAL_DIRECTORY = fileURLToPath(new URL("recording/ledger", import.meta.url));

export const recordedFile = (name: string, directory = USUAL_DIRECTORY): string => join(directory, name);

const loaded = new Map<string, Promise<LedgerRecording>>();

/** Read once and shared, so it must not be changed. */
export function loadLedgerRecording(directory = USUAL_DIRECTORY): Promise<LedgerRecording> {
  const loading = loaded.get(directory) ?? load(directory);
  loaded.set(directory, loading);
  return loading;
}

async function load(directory: string): Promise<LedgerRecording> {
  const file = (name: string): string => recordedFile(name, directory);
  const operations = await readExactReplies<AppliedOperation[]>(file("ops.jsonl.gz"));
  const blocks = await readExactReplies<SignedBlock>(file("blocks.jsonl.gz"));
  const states: NodeState[] = [];
  // Each line has only the accounts that changed.
  for (const { dgp, accounts: changed } of await readExactReplies<NodeState>(file("balances.jsonl.gz"))) {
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
  const replies = blocks.map((block, index) => ({ block, operations: operations[index] ?? [] }));
  return { blocks: replies, states, genesisFile: file("snapshot.json") };
}
