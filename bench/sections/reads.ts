import { blockNumbers } from "../../src/events/ranges.ts";
import { Session } from "../../src/store/session.ts";
import { BlockWriter } from "../../src/store/write/writer.ts";
import { startBothApis } from "../reads/api.ts";
import type { Job } from "../reads/client.ts";
import { addToWideTable, blockOf, fillWideTable, storeLedger } from "../reads/data.ts";
import { ACCOUNTS } from "../reads/questions.ts";
import { backfill } from "../support/backfill.ts";
import { benchChain } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { run, script, serve, startNodes } from "../support/processes.ts";
import { figure, heading, medianOfRounds } from "../support/report.ts";

// Six times the chain's pace.
const [APPENDED_BLOCKS, BLOCK_MS] = [8, 500];

/** A name, the two rates to compare, what the second is, and the target. */
const ROWS = [
  ["first pages", "first", "plainFirst", "conventional", 6],
  ["pages with another `to`", "dated", "plainDated", "conventional", 1],
  ["lifetime totals", "totals", "plainTotals", "conventional", 6],
  ["status", "status", "first", "first pages", 1],
  ["newest balances", "balances", "first", "first pages", 1],
  ["REST first pages", "restFirst", "first", "JSON-RPC", 0.5],
  ["REST pages with another `to`", "restDated", "dated", "JSON-RPC", 0.5],
  ["gRPC pages with another `to`", "grpcDated", "dated", "JSON-RPC", 0.5],
] as const;

export const reads = (cluster: BenchCluster): Promise<void> => measure(cluster, 350_000);
export const readsScale = (cluster: BenchCluster): Promise<void> => measure(cluster, 10_000_000);

async function measure(cluster: BenchCluster, head: number): Promise<void> {
  await using nodes = await startNodes({ chain: "sparse", head, onDemand: true });
  await using database = await cluster.createDatabase();
  const { events } = await backfill(database, nodes, head);
  heading(`Reads of ${events} events: one thread each, 16 connections, ${ACCOUNTS} accounts, every answer checked`);
  await fillWideTable(database, head);
  await using booked = await cluster.createDatabase();
  const bookedHead = await storeLedger(booked);

  const address = { adapter: "postgres", path: database.writer.path, username: "postgres", database: database.name };
  const settings = { WALLET_API_RATE_RPS: 0, BLURT_RPC_URL: nodes.url };
  await using plain = await serve(
    script("contenders/plain-api.ts"),
    { DATABASE: JSON.stringify(address) },
    /^(http.*)\n/,
  );
  await using api = await startBothApis({ ...database.env, ...settings });
  await using bookedApi = await startBothApis({ ...booked.env, ...settings });

  const chain = benchChain("sparse", head + APPENDED_BLOCKS);
  const usual: Job = { url: api.url, transport: "JSON-RPC", method: "get_wallet_history", head, database: address };
  const ask = async (job: Partial<Job>): Promise<{ rate: number; windows: number }> =>
    JSON.parse((await run([...script("reads/client.ts"), JSON.stringify({ ...usual, ...job })], {})).stdout);
  const rateOf = async (job: Partial<Job>): Promise<number> => (await ask(job)).rate;
  // In the newest quarter of the history, where pages are full. Each run starts a second earlier, and so repeats no request.
  const seconds = Math.floor((3 * head) / 4);
  let first = chain.header(head).time - seconds;
  const dated = () => ({ period: { first: first--, seconds } });

  const rates = await medianOfRounds(async () => {
    const grpc = { transport: "gRPC", url: api.grpcUrl } as const;
    const measured = {
      plainFirst: await rateOf({ url: plain.url }),
      first: await rateOf({}),
      restFirst: await rateOf({ transport: "REST" }),
      status: await rateOf({ method: "get_status" }),
      balances: await rateOf({ method: "get_balances", url: bookedApi.url, head: bookedHead }),
      plainDated: await rateOf({ url: plain.url, ...dated() }),
      dated: await rateOf(dated()),
      restDated: await rateOf({ transport: "REST", ...dated() }),
      grpcDated: await rateOf({ ...grpc, ...dated() }),
      plainTotals: await rateOf({ method: "get_reward_totals", url: plain.url }),
      totals: await rateOf({ method: "get_reward_totals" }),
    };
    const ratios = ROWS.map(([, ours, theirs]) => [`${ours} ratio`, measured[ours] / measured[theirs]]);
    return { ...measured, ...Object.fromEntries(ratios) };
  });
  figure("conventional: first pages", rates.plainFirst, "requests/s");
  figure("conventional: pages with another `to`", rates.plainDated, "requests/s");
  figure("conventional: lifetime totals", rates.plainTotals, "requests/s");
  for (const [name, ours, , against, atLeast] of ROWS) {
    figure(name, rates[ours], "requests/s");
    figure(`${name}, against ${against}`, rates[`${ours} ratio`], "×", { atLeast });
  }

  // The conventional API is timed without a writer, which favours it.
  const plainRate = await rateOf({ url: plain.url });
  const blocks = blockNumbers({ first: head + 1, last: chain.head }).map((number) => blockOf(chain, number));
  await addToWideTable(database, blocks);
  const session = new Session(database.writer, 0);
  const writer = new BlockWriter(session, chain.chainId);
  const append = async (): Promise<void> => {
    for (const block of blocks) await Promise.all([writer.write([block]), Bun.sleep(BLOCK_MS)]);
    await session.close();
  };
  const [written] = await Promise.all([ask({}), append()]);
  if (written.windows < 3) throw new Error("the answers did not follow the writer");
  figure(`first pages with a block every ${BLOCK_MS} ms`, written.rate, "requests/s");
  figure("first pages with a writer, against conventional", written.rate / plainRate, "×", { atLeast: 6 });
}
