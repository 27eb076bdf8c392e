import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Operation } from "../../src/events/event.ts";
import { type Content, PLAIN_PAY, witnessOf } from "../../src/simulator/blocks.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { accountName, trafficContent } from "../../src/simulator/traffic.ts";
import { storeProduced } from "../reads/data.ts";
import { CHAINS, OPENING_BLOCKS } from "../support/chains.ts";
import type { BenchDatabase } from "../support/cluster.ts";
import { buildLedger, genesisFile } from "../support/ledger.ts";
import { command, run } from "../support/processes.ts";

export const HEAD = 6000;
export const WHALE = accountName(1);
export const CROWDED_BLOCK = { number: 3000, events: 70_000 };
/** Each is filled to the chain's 64 KiB with the whale's transfers. They are the newest, so first pages meet them. */
export const LONG_MEMOS = { from: HEAD - 99, to: HEAD };

/** The dense chain, with the blocks that cost most to serve. */
export function costlyChain(): SimulatedChain {
  const dense = trafficContent({ ...CHAINS.dense.traffic, otherOperations: 0 });
  const post = { reward: "1.000000 VESTS", comment_author: WHALE, comment_permlink: "a-post" };
  const reward = (rank: number): Operation => ["curation_reward", { curator: accountName(rank), ...post }];
  const transfer = (block: number, index: number): Operation[] => [
    [
      "transfer",
      { from: WHALE, to: accountName(2), amount: "0.001 BLURT", memo: `${block} ${index} `.padEnd(2047, "m") },
    ],
  ];
  function content(number: number): Content {
    if (number <= OPENING_BLOCKS) return {};
    if (number === CROWDED_BLOCK.number)
      return { virtual: Array.from({ length: CROWDED_BLOCK.events }, (_, index) => reward(index + 1)) };
    if (number < LONG_MEMOS.from) return dense(number, 0);
    return { transactions: Array.from({ length: 30 }, (_, index) => transfer(number, index)) };
  }
  const pay = { pay: PLAIN_PAY, fees: { operation_flat_fee: 50, bandwidth_kbytes_fee: 200 } };
  return new SimulatedChain({
    head: HEAD,
    content: (number) => ({ ...content(number), production: { witness: witnessOf(number), ...pay } }),
  });
}

/** Stored, sealed and booked, so that every route has an answer. */
export async function storeCostly(database: BenchDatabase, chain: SimulatedChain, nodeUrl: string): Promise<void> {
  await storeProduced(database, chain);
  using genesis = await genesisFile(CROWDED_BLOCK.events + 100);
  await buildLedger(database, HEAD, { LEDGER_GENESIS_FILE: genesis.path, BACKFILL_RPC_URLS: nodeUrl });
  // After the ledger, so that the books are signed too.
  const directory = mkdtempSync(join(tmpdir(), "wallet-bench-key-"));
  await run(command("seal"), { ...database.env, WALLET_DATA_DIR: directory }).finally(() =>
    rmSync(directory, { recursive: true }),
  );
  await database.sql`vacuum analyze`;
}
