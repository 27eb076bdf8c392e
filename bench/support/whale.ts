import { decodeOperations } from "../../src/events/decode.ts";
import type { Block, Operation } from "../../src/events/event.ts";
import { productionOf } from "../../src/events/production.ts";
import { GENESIS_TIME, SimulatedChain } from "../../src/simulator/chain.ts";
import { bindChain } from "../../src/store/coverage.ts";
import { Session } from "../../src/store/session.ts";
import { BlockWriter } from "../../src/store/write/writer.ts";
import type { BenchDatabase } from "./cluster.ts";

export const WHALE_BLOCKS = 100_000;
const SECONDS_PER_BLOCK = 631;

/** One in fifty is a transfer, and the rest are rewards of all four types. */
export function operationOf(account: string, index: number): Operation {
  const [blurt, vests, post] = ["1.000 BLURT", "2.000000 VESTS", { permlink: `post-${index}` }];
  const payout = { ...post, blurt_payout: blurt, vesting_payout: vests };
  if (index % 50 === 0)
    return ["transfer", { from: `payer-${(index / 50) % 10}`, to: account, amount: blurt, memo: "thanks" }];
  if (index % 50 === 1) return ["claim_reward_balance", { account, reward_blurt: blurt, reward_vests: vests }];
  if (index % 10 === 2) return ["author_reward", { author: account, ...payout }];
  if (index % 10 === 3) return ["comment_benefactor_reward", { benefactor: account, author: "writer", ...payout }];
  return [
    "curation_reward",
    { curator: account, reward: vests, comment_author: "writer", comment_permlink: post.permlink },
  ];
}

/** Two years, in which each account has so many events, evenly spread. */
export function spreadChain(
  eventsOf: Record<string, number>,
  endTime = GENESIS_TIME + WHALE_BLOCKS * SECONDS_PER_BLOCK,
): SimulatedChain {
  const content = (number: number) => {
    const operations = Object.entries(eventsOf).flatMap(([account, events]) => {
      const [from, to] = [number - 1, number].map((block) => Math.floor((block * events) / WHALE_BLOCKS));
      return Array.from({ length: to - from }, (_, index) => operationOf(account, from + index));
    });
    const isVirtual = ([type]: Operation): boolean => type.endsWith("_reward");
    return {
      transactions: operations.filter((op) => !isVirtual(op)).map((op) => [op]),
      virtual: operations.filter(isVirtual),
    };
  };
  return new SimulatedChain({
    head: WHALE_BLOCKS,
    content,
    timeOf: (number) => endTime - (WHALE_BLOCKS - number) * SECONDS_PER_BLOCK,
  });
}

/** Without `withProduction`, the ledger asks a node for every block. */
export async function storeChain(
  database: BenchDatabase,
  chain: SimulatedChain,
  withProduction = false,
): Promise<void> {
  const session = new Session(database.writer, 0);
  const writer = new BlockWriter(session, await bindChain(database.sql, chain.chainId));
  const blocks: Block[] = [];
  for (let number = 1; number <= chain.head; number++) {
    const { operations } = chain.replies(number);
    const production = withProduction ? productionOf(operations) : undefined;
    blocks.push({ number, time: chain.header(number).time, events: decodeOperations(operations), production });
    if (blocks.length === 1000 || number === chain.head) await writer.write(blocks.splice(0));
  }
  await session.close();
  // What autovacuum would otherwise do in the middle of a measurement.
  await database.sql`vacuum analyze`;
}
