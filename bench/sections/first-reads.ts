import { GENESIS_TIME } from "../../src/simulator/chain.ts";
import { startBothApis } from "../reads/api.ts";
import type { Job } from "../reads/client.ts";
import { fillWideTable } from "../reads/data.ts";
import { CHAINS } from "../support/chains.ts";
import type { BenchCluster, BenchDatabase } from "../support/cluster.ts";
import { genesisFile } from "../support/ledger.ts";
import { run, script, serve, startNodes } from "../support/processes.ts";
import { figure, heading, medianOfRounds } from "../support/report.ts";
import { startUntilReady } from "../support/start.ts";

const { accounts } = CHAINS.wallets.traffic;

/** A name, the rate, the conventional one that it is compared with, and the target. */
const ROWS = [
  ["a page of history", "page", "plainPage", 1.5],
  ["lifetime totals", "totals", "plainTotals", 2],
  ["balances at a date", "balances", "plainPage", 1],
  ["a ledger page", "ledger", "plainPage", 1],
  ["a page of history, by REST", "rest", "plainPage", undefined],
  ["a page of history, by gRPC", "grpc", "plainPage", undefined],
] as const;

export async function firstReads(cluster: BenchCluster): Promise<void> {
  await using database = await cluster.createDatabase();
  await storeWallets(database, CHAINS.wallets.blocks);
  await timeFirstReads(database, CHAINS.wallets.blocks);
}

/** As `bun start` leaves it, and a copy of the events in the conventional table. */
export async function storeWallets(database: BenchDatabase, head: number): Promise<void> {
  await using nodes = await startNodes({ chain: "wallets", head, onDemand: true });
  using genesis = await genesisFile(accounts + 21);
  await startUntilReady(database, head, { BLURT_RPC_URL: nodes.url, LEDGER_GENESIS_FILE: genesis.path });
  await fillWideTable(database, head);
}

export async function timeFirstReads(database: BenchDatabase, head: number): Promise<void> {
  const [{ events }] = await database.sql`select count(*) as events from wallet_operation_events`;
  heading(
    `First reads of ${events} events: one thread each, 16 connections, each of ${accounts} accounts asked about once`,
  );
  const address = { adapter: "postgres", path: database.writer.path, username: "postgres", database: database.name };
  const usual = { transport: "JSON-RPC", method: "get_wallet_history", once: accounts, head, database: address };
  const rateOf = async (url: string, job: Partial<Job>): Promise<number> =>
    JSON.parse((await run([...script("reads/client.ts"), JSON.stringify({ ...usual, url, ...job })], {})).stdout).rate;
  // A new process for each, which has never been asked about any account.
  async function ours(job: Partial<Job>): Promise<number> {
    await using api = await startBothApis({ ...database.env, WALLET_API_RATE_RPS: 0 });
    return await rateOf(job.transport === "gRPC" ? api.grpcUrl : api.url, job);
  }
  async function conventional(job: Partial<Job>): Promise<number> {
    await using api = await serve(
      script("contenders/plain-api.ts"),
      { DATABASE: JSON.stringify(address) },
      /^(http.*)\n/,
    );
    return await rateOf(api.url, job);
  }

  const rates = await medianOfRounds(async () => {
    const measured = {
      plainPage: await conventional({}),
      page: await ours({}),
      balances: await ours({ method: "get_balances", period: { first: GENESIS_TIME + 3, seconds: 3 * head } }),
      ledger: await ours({ method: "get_ledger" }),
      rest: await ours({ transport: "REST" }),
      grpc: await ours({ transport: "gRPC" }),
      plainTotals: await conventional({ method: "get_reward_totals" }),
      totals: await ours({ method: "get_reward_totals" }),
    };
    return {
      ...measured,
      ...Object.fromEntries(ROWS.map(([name, own, theirs]) => [name, measured[own] / measured[theirs]])),
    };
  });
  figure("conventional: a page of history", rates.plainPage, "requests/s");
  figure("conventional: lifetime totals", rates.plainTotals, "requests/s");
  for (const [name, own, , atLeast] of ROWS) {
    figure(name, rates[own], "requests/s");
    figure(`${name}, against conventional`, rates[name], "×", atLeast && { atLeast });
  }
}
