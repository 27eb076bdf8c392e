import { DAY_SECONDS, dayOf } from "../../src/events/time.ts";
import { PLAIN_PAY, witnessOf } from "../../src/simulator/blocks.ts";
import { GENESIS_TIME, SimulatedChain } from "../../src/simulator/chain.ts";
import { SimulatedNode } from "../../src/simulator/node.ts";
import { accountName, trafficContent } from "../../src/simulator/traffic.ts";
import { storePrices } from "../../src/store/prices.ts";
import { startBothApis } from "../reads/api.ts";
import { OPENING_BLOCKS } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { interfacesOf } from "../support/interfaces.ts";
import { buildLedger, genesisFile } from "../support/ledger.ts";
import { command, run, startApi } from "../support/processes.ts";
import { figure, heading, percentile } from "../support/report.ts";
import { call } from "../support/rpc.ts";
import { storeChain } from "../support/whale.ts";

const [BLOCKS, DAYS, ACTIVE] = [40_000, 730, 1000];
const YEAR = { from: "2021-01-01", to: "2022-01-01" };
const [ZONED, PRICED] = [{ timezone: "Europe/London" }, { currency: "EUR" }];
const PARTIAL = { WALLET_API_ALLOW_PARTIAL: "true" };

/** Two years of traffic among 1,000 accounts, beside so many that never move. */
async function booksOf(cluster: BenchCluster, accounts: number) {
  const traffic = trafficContent({
    seed: 5,
    accounts: ACTIVE - 21,
    walletOperations: 10,
    otherOperations: 2,
    postBytes: 0,
  });
  const fees = { operation_flat_fee: 50, bandwidth_kbytes_fee: 200 };
  const chain = new SimulatedChain({
    head: BLOCKS,
    timeOf: (number) => GENESIS_TIME + 3 * Math.floor((number * DAYS * DAY_SECONDS) / BLOCKS / 3),
    content: (number) => ({
      ...(number > OPENING_BLOCKS && traffic(number, 0)),
      ...(number === 1 && { virtual: [["hardfork", { hardfork_id: 7 }]] }),
      production: { witness: witnessOf(number), pay: PLAIN_PAY, fees },
    }),
  });
  const database = await cluster.createDatabase();
  await storeChain(database, chain, true);
  using genesis = await genesisFile(accounts);
  await using node = new SimulatedNode(chain);
  await buildLedger(database, BLOCKS, { LEDGER_GENESIS_FILE: genesis.path, BLURT_RPC_URL: node.url });
  const days = Array.from({ length: DAYS + 1 }, (_, day): [number, string] => [
    dayOf(GENESIS_TIME) + day,
    `0.00${1000 + day}`,
  ]);
  await storePrices(database.sql, "EUR", new Map(days));
  await database.sql`vacuum analyze`;
  return database;
}

/** Each one's median in ms. They take turns, and are given the round's number. */
async function medians(rounds: number, askers: ((round: number) => Promise<unknown>)[]): Promise<number[]> {
  const times = askers.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [place, ask] of askers.entries()) {
      const startedAt = performance.now();
      await ask(round);
      times[place].push(performance.now() - startedAt);
    }
  }
  return times.map((some) => percentile(some, 0.5));
}

export async function books(cluster: BenchCluster): Promise<void> {
  heading("An owner's books, with no answer remembered: two years of 1,000 active accounts");
  await using few = await booksOf(cluster, ACTIVE);
  await using many = await booksOf(cluster, 1_400_000);
  await using small = await startApi({ ...few.env, ...PARTIAL, WALLET_API_CACHE_MB: 0 });
  await using large = await startBothApis({ ...many.env, ...PARTIAL, WALLET_API_RATE_RPS: 0, WALLET_API_CACHE_MB: 0 });
  const { url } = large;

  for (const by of ["owned", "balance"]) {
    const [among, amongAll] = await medians(
      200,
      [small, large].map((api) => () => call(api.url, "get_top_accounts", { by })),
    );
    figure(`top accounts by ${by}, among 1,000`, among, "ms");
    figure(`top accounts by ${by}, among 1.4 million`, amongAll / among, "×", { atMost: 3 });
  }

  const accountOf = (round: number): string => accountName(20 + (round % 800));
  for (const [name, when] of Object.entries({ newest: {}, "at a date": { at: YEAR.to } })) {
    const [one, hundred] = await medians(200, [
      (round) => call(url, "get_balances", { account: accountOf(round), ...when }),
      (round) =>
        call(url, "get_balances", {
          accounts: Array.from({ length: 100 }, (_, place) => accountOf(round + place)),
          ...when,
        }),
    ]);
    figure(`one account's balances, ${name}`, one, "ms");
    figure(`100 accounts' balances, ${name}`, hundred / one, "×", { atMost: 10 });
  }

  const download = (query: object) => fetch(`${url}/export.csv?${new URLSearchParams({ ...query })}`).then(wholeBody);
  const questions: Record<string, (params: object) => Promise<unknown>> = {
    "balances at a date": (params) => call(url, "get_balances", { at: YEAR.to, ...params }),
    "a ledger page": (params) => call(url, "get_ledger", { ...YEAR, ...params }),
    "a year by day": (params) => call(url, "get_balance_series", { ...YEAR, ...params }),
    "a year by month": (params) => call(url, "get_balance_series", { ...YEAR, interval: "month", ...params }),
    "a year as CSV": (params) => download({ ...YEAR, ...params }),
    "a year for Koinly": (params) => download({ ...YEAR, format: "koinly", ...params }),
    "a year as a workbook": (params) => download({ ...YEAR, format: "xlsx", ...params }),
  };
  for (const [name, ask] of Object.entries(questions)) {
    const [plain, zoned, priced, three] = await medians(150, [
      ...[{}, ZONED, PRICED].map((more) => (round: number) => ask({ account: accountOf(round), ...more })),
      (round) => ask({ accounts: [0, 1, 2].map((place) => accountOf(round + place)) }),
    ]);
    figure(name, plain, "ms");
    figure(`${name}, in a time zone`, zoned / plain, "×", { atMost: 1.25 });
    figure(`${name}, in a currency`, priced / plain, "×", { atMost: 1.25 });
    figure(`${name}, of three accounts`, three / plain, "×");
  }

  using interfaces = interfacesOf(large);
  const owner = { accounts: [20, 21, 22].map(accountName), ...ZONED, ...PRICED };
  const { items } = await call(url, "get_ledger", { account: accountName(1), kinds: ["transfer"], to: YEAR.from });
  for (const [name, method, params] of [
    ["top accounts", "get_top_accounts", {}],
    ["an owner's balances", "get_balances", { ...owner, at: YEAR.to }],
    ["an owner's ledger page", "get_ledger", { ...owner, ...YEAR }],
    ["an owner's year by day", "get_balance_series", { ...owner, ...YEAR }],
    ["one transaction", "get_ledger", { account: accountName(1), trx_id: items[0].trx_id }],
  ] as const) {
    const times = await medians(
      100,
      Object.values(interfaces.ways).map((ask) => () => ask(method, params)),
    );
    for (const [place, way] of Object.keys(interfaces.ways).entries()) figure(`${name}, by ${way}`, times[place], "ms");
  }

  const exported = async (database: typeof few, ...flags: string[]) => {
    const { stdout, ...found } = await run(command("export", ...flags), {
      ...database.env,
      ...PARTIAL,
      LOG_LEVEL: "warn",
    });
    return { ...found, rows: stdout.match(/\r\n/g).length - 1 };
  };
  const [start, own] = [
    await exported(few, accountName(900), "--to", "2020-07-05"),
    await exported(few, accountName(1)),
  ];
  const rateOf = ({ rows, seconds }: typeof own): number => rows / (seconds - start.seconds);
  const [all, allOfMany] = [await exported(few, "--all"), await exported(many, "--all")];
  figure(`the largest account's CSV, ${own.rows} rows`, rateOf(own), "rows/s");
  for (const found of [all, allOfMany]) {
    figure(`export --all, ${found.rows} rows`, rateOf(found), "rows/s");
    figure("  against one account's CSV", rateOf(found) / rateOf(own), "×", { atLeast: 2 });
    figure("  its peak memory", found.peakMegabytes, "MB");
  }
  figure("memory of the longer export against the shorter", allOfMany.peakMegabytes / all.peakMegabytes, "×", {
    atMost: 1.25,
  });
}

async function wholeBody(response: Response): Promise<unknown> {
  if (!response.ok) throw new Error(await response.text());
  return response.bytes();
}
