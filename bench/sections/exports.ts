import type { Content } from "../../src/simulator/blocks.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { SimulatedNode } from "../../src/simulator/node.ts";
import { OPENING_BLOCKS } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { buildLedger, genesisFile } from "../support/ledger.ts";
import { peakMemoryOf, startApi } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";
import { operationOf, storeChain, WHALE_BLOCKS } from "../support/whale.ts";

const [LARGE, SMALL] = ["user-1", "user-2"];
const ENTRIES = { [LARGE]: 300_000, [SMALL]: 100 };
const FORMATS = ["ledger", "koinly", "xlsx"];
const SMALL_ROUNDS = 50;

function contentOf(block: number): Content {
  const number = block - OPENING_BLOCKS;
  if (number < 1) return {};
  const count = ENTRIES[LARGE] / WHALE_BLOCKS;
  const operations = Array.from({ length: count }, (_, place) => operationOf(LARGE, number * count + place));
  if (number <= ENTRIES[SMALL]) operations.push(operationOf(SMALL, number));
  const { virtual = [], signed = [] } = Object.groupBy(operations, ([type]) =>
    type.endsWith("_reward") ? "virtual" : "signed",
  );
  return { transactions: signed.map((operation) => [operation]), virtual };
}

export async function ledgerExports(cluster: BenchCluster): Promise<void> {
  heading(`Exports of the ledger over HTTP: an account with ${ENTRIES[LARGE]} entries, and one with ${ENTRIES[SMALL]}`);
  await using database = await cluster.createDatabase();
  const chain = new SimulatedChain({ head: OPENING_BLOCKS + WHALE_BLOCKS, content: contentOf });
  await storeChain(database, chain);
  using genesis = await genesisFile(100);
  await using node = new SimulatedNode(chain);
  await buildLedger(database, chain.head, { LEDGER_GENESIS_FILE: genesis.path, BLURT_RPC_URL: node.url });

  for (const format of FORMATS) {
    // A server for each, so that the peak of memory is this format's.
    await using api = await startApi({ ...database.env, WALLET_API_ALLOW_PARTIAL: "true" });
    const download = async (account: string): Promise<{ seconds: number; bytes: number }> => {
      const startedAt = performance.now();
      const response = await fetch(`${api.url}/export.csv?format=${format}&account=${account}`);
      if (!response.ok) throw new Error(await response.text());
      let bytes = 0;
      for await (const chunk of response.body) bytes += chunk.length;
      return { seconds: (performance.now() - startedAt) / 1000, bytes };
    };
    const times: number[] = [];
    while (times.length < SMALL_ROUNDS) times.push((await download(SMALL)).seconds);
    figure(`${format}, the small account`, percentile(times, 0.5) * 1000, "ms");
    const { seconds, bytes } = await download(LARGE);
    figure(`${format}, the large account`, ENTRIES[LARGE] / seconds, "entries/s");
    figure(`${format}, its file`, bytes / 1e6, "MB");
    const afterOne = peakMemoryOf(api.pid);
    figure(`${format}, peak memory`, afterOne, "MB");
    for (let again = 0; again < 2; again++) await download(LARGE);
    figure(`${format}, peak memory after three, against one`, peakMemoryOf(api.pid) / afterOne, "×", { atMost: 1.2 });
  }
}
