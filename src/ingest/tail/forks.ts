import type { ReversibleBlock } from "../../events/event.ts";
import { type BatchOrder, type BatchResult, readBatch } from "../../node/batch.ts";
import { readBlockId, readBlockIds } from "../../node/block-ids.ts";
import type { ChainNode } from "../../node/pool/node.ts";
import { FatalError } from "../../runtime/errors.ts";

export interface ForkCheck {
  /** The highest stored block that is on the node's fork, along with all below it. */
  witness?: ReversibleBlock;
  /** The lowest stored block that is not. */
  orphan?: ReversibleBlock;
}

/** Compares the stored reversible blocks with the node's fork, as far up as the node can tell. */
export async function checkFork(
  node: ChainNode,
  head: number,
  reversible: readonly ReversibleBlock[],
  maxDepth: number,
  signal: AbortSignal,
): Promise<ForkCheck> {
  const known = reversible.filter((block) => block.number < head);
  const isOnFork = async (block: ReversibleBlock): Promise<boolean> =>
    block.id === (await readBlockId(node, block.number, signal));

  // Consecutive blocks were linked when they were stored, so the last of each stretch speaks for it.
  for (const [index, block] of known.entries()) {
    if (known[index + 1]?.number === block.number + 1 || (await isOnFork(block))) continue;
    let orphan = block;
    const depth = (): number => (reversible.at(-1) as ReversibleBlock).number - orphan.number + 1;
    for (const earlier of known.slice(0, index).reverse()) {
      if (depth() > maxDepth || (await isOnFork(earlier))) break;
      orphan = earlier;
    }
    const fork = `node ${node.endpoint.name} is on a fork`;
    if (depth() > maxDepth) {
      throw new FatalError(
        `${fork} deeper than INDEXER_MAX_FORK_DEPTH (${maxDepth}), from block ${orphan.number} or before; ` +
          "nothing was deleted: check the node, or raise the limit",
      );
    }
    if (orphan === known[0] && orphan.previous !== (await readBlockId(node, orphan.number - 1, signal))) {
      throw new FatalError(`${fork} that replaces irreversible block ${orphan.number - 1}; nothing was deleted`);
    }
    return { orphan };
  }
  return { witness: known.at(-1) };
}

/** Reads blocks that a fork could replace. Undefined if one did so during the read. */
export async function readReversible(
  node: ChainNode,
  order: BatchOrder,
  signal: AbortSignal,
): Promise<BatchResult | undefined> {
  const { first, last } = order.range;
  const ids = await readBlockIds(node, { first: first - 1, last }, signal);
  const { blocks, report } = await readBatch(order, signal);
  if ((await readBlockId(node, last, signal)) !== ids.get(last)) return undefined;
  for (const block of blocks) {
    block.link = { id: ids.get(block.number) as string, previous: ids.get(block.number - 1) as string };
  }
  if (report.fault?.kind === "unavailable") {
    report.fault.message += "; only a node with the chainbase history plugin serves reversible blocks";
  }
  return { blocks, report };
}
