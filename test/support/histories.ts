import { readdirSync } from "node:fs";
import { blockNumbers } from "../../src/events/ranges.ts";
import { accountHistory } from "../../src/simulator/account-history.ts";
import { fixture, recordedChain, startNode } from "./chains.ts";

/** A node that answers with the account histories that a real one gave. */
export async function recordedNode(folder = "history", change = (entries) => entries, plugin = {}) {
  const histories = {};
  for (const file of readdirSync(fixture(folder))) {
    histories[file.replace(/\.json$/, "")] = change(await Bun.file(fixture(`${folder}/${file}`)).json());
  }
  const kind = folder.includes("chainbase") ? "chainbase" : "rocksdb";
  return startNode(
    await recordedChain(),
    accountHistory((account) => histories[account] ?? [], { kind, ...plugin }),
  );
}

/** Every operation of a simulated chain that names the account. */
export function entriesOf(chain, account, blocks = blockNumbers({ first: 1, last: chain.head })) {
  const operations = blocks.flatMap((number) => chain.replies(number).operations);
  return [...operations.filter(({ op }) => Object.values(op[1]).includes(account)).entries()];
}

/** A node that has the account histories of a simulated chain. */
export const historyNode = (chain) =>
  startNode(
    chain,
    accountHistory((account) => entriesOf(chain, account), { kind: "rocksdb" }),
  );
