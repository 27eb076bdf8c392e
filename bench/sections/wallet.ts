import { WalletHistoryClient } from "../../src/client/index.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { accountHistory } from "../../src/simulator/account-history.ts";
import { SimulatedNode } from "../../src/simulator/node.ts";
import { withoutPlace } from "../../test/support/oracle.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { startApi } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";
import { spreadChain, storeChain } from "../support/whale.ts";

const [ENTRIES, LATENCY_MS] = [100_000, 50];

const QUESTIONS = {
  "newest 50 transfers": async (client) =>
    (await client.getWalletHistory({ account: "busy", op_types: ["transfer"] })).items.map(withoutPlace),
  "lifetime totals": async (client) => (await client.getRewardTotals({ account: "busy" })).totals,
};

/** A new client each time, so that nothing is cached. */
async function ask(question, urls: object, rounds: number) {
  const times: number[] = [];
  let [requests, answer] = [0, undefined];
  const distantFetch = async (url: string, init: RequestInit): Promise<Response> => {
    requests++;
    await Bun.sleep(LATENCY_MS);
    return fetch(url, init);
  };
  for (let round = 0; round < rounds; round++) {
    const startedAt = performance.now();
    answer = await question(new WalletHistoryClient({ ...urls, fetch: distantFetch }));
    times.push(performance.now() - startedAt);
  }
  return { ms: percentile(times, 0.5), requests: requests / rounds, answer };
}

export async function wallet(cluster: BenchCluster): Promise<void> {
  heading(`A wallet ${LATENCY_MS} ms away, for an account with ${ENTRIES} history entries`);
  const chain = spreadChain({ busy: ENTRIES });
  await using database = await cluster.createDatabase();
  await storeChain(database, chain);
  await using api = await startApi(database.env);
  await using node = new SimulatedNode(chain);
  const operations = blockNumbers({ first: 1, last: chain.head }).flatMap((number) => chain.replies(number).operations);
  const entries = [...operations.filter(({ op }) => op[0] !== "producer_reward").entries()];
  node.misbehaviour = accountHistory(() => entries, { kind: "rocksdb" });
  for (const [name, question] of Object.entries(QUESTIONS)) {
    const [indexed, paged] = [
      await ask(question, { indexerUrl: api.url }, 21),
      await ask(question, { nodeUrl: node.url }, 1),
    ];
    if (!Bun.deepEquals(indexed.answer, paged.answer)) throw new Error(`the sources differ on ${name}`);
    figure(`${name}: indexer, ${indexed.requests} requests at once`, indexed.ms, "ms");
    figure(`${name}: fallback, ${paged.requests} requests`, paged.ms, "ms");
    figure(
      `${name}: indexer against fallback`,
      paged.ms / indexed.ms,
      "×",
      name.includes("totals") ? { atLeast: 100 } : undefined,
    );
  }
}
