import type { Block, Production } from "../../events/event.ts";
import type { Changes } from "../../ledger/balances.ts";
import type { BlockFacts } from "../../ledger/facts.ts";
import { signedFactsOf } from "../../ledger/wire.ts";
import { readBatch } from "../../node/batch.ts";
import type { ChainNode } from "../../node/pool/node.ts";
import { NodeError } from "../../node/rpc/fault.ts";
import { readHead } from "../../node/rpc/status.ts";
import { readSignedBlocks } from "../../node/signed-blocks.ts";
import { readNodeBalances } from "./node-accounts.ts";

/** What a node said of some accounts while one block was its head. */
export interface Reading {
  head: number;
  headId: unknown;
  takenAt: number;
  names: readonly string[];
  balances: Map<string, Changes>;
}

const TRIES = 5;

export async function takeReading(node: ChainNode, names: readonly string[], signal: AbortSignal): Promise<Reading> {
  let before = await node.ask(readHead, signal);
  for (let tries = 0; tries < TRIES; tries++) {
    const takenAt = Date.now();
    const balances = await node.ask((rpc) => readNodeBalances(rpc, names), signal);
    const after = await node.ask(readHead, signal);
    const headId = after.properties.head_block_id;
    if (after.head === before.head && headId === before.properties.head_block_id)
      return { head: after.head, headId, takenAt, names, balances };
    before = after;
  }
  throw new NodeError("unavailable", "does not answer get_accounts within the time of one block");
}

/** Blocks that may still be reversible, so nothing of them is stored. */
export async function readNewestBlocks(
  node: ChainNode,
  first: number,
  last: number,
  signal: AbortSignal,
): Promise<BlockFacts[]> {
  const facts: BlockFacts[] = [];
  const fail = ({ fault }: { fault?: NodeError["fault"] }): never => {
    throw new NodeError(fault?.kind ?? "unavailable", fault?.message ?? "does not have its own newest blocks");
  };
  while (first + facts.length <= last) {
    const order = node.order({ first: first + facts.length, last });
    const { blocks, report } = await readBatch({ ...order, verify: "none" }, signal);
    node.batchSize.learn(report);
    if (report.fault?.kind === "batch-refused") continue;
    if (blocks.length === 0) fail(report);
    const busy = blocks.filter(({ production }) => production?.hasTransactions).map(({ number }) => number);
    const signed = busy.length > 0 ? await readSignedBlocks(order, busy, signal) : undefined;
    if (signed && signed.blocks.length < busy.length) fail(signed.report);
    for (const block of blocks as (Block & { production: Production })[]) {
      const signedBlock = signed?.blocks[busy.indexOf(block.number)];
      facts.push({ ...block, signed: signedBlock && signedFactsOf(signedBlock) });
    }
  }
  return facts;
}
