import { join } from "node:path";
import { dayOf } from "../../events/time.ts";
import { madeUpPrice } from "../../prices/made-up.ts";
import { FatalError } from "../../runtime/errors.ts";
import { demoChain } from "../../simulator/demo-chain.ts";
import { LEDGER_GENESIS_FILE } from "../../simulator/ledger-chain.ts";
import { SimulatedNode } from "../../simulator/node.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import { readCoverage } from "../../store/coverage.ts";
import { migrate } from "../../store/migrate.ts";
import { readPrices, storePrices } from "../../store/prices.ts";
import { Session } from "../../store/session.ts";
import { type Context, together } from "../context.ts";
import { asFatal, openEmbedded } from "../database.ts";
import { runIndexer } from "../ingest/indexer.ts";
import { runApi } from "./api.ts";

const START_FILE = "chain-start";
const CURRENCY = "EUR";
/** The chain grows for as long as the demo runs. */
const DAYS_PRICED_AHEAD = 7;

export async function demoCommand(context: Context): Promise<void> {
  // Never the database that the settings name: simulated blocks must not mix with real ones.
  const directory = join(context.settings.WALLET_DATA_DIR, "demo");
  await using database = await openEmbedded(context, directory, true);
  await using node = new SimulatedNode(await demoChain(await firstRunTime(directory)));
  const stored = await storedChain(context, database.writer).catch(asFatal);
  if (stored && stored !== node.chain.chainId)
    throw new FatalError(
      `${directory} holds another chain than this demo's: delete that folder, and run the demo again`,
    );
  await storeMadeUpPrices(context, database.writer, node.chain.header(1).time).catch(asFatal);
  const { given } = context.settings;
  const settings = {
    ...context.settings,
    BLURT_RPC_URL: [node.url],
    BACKFILL_RPC_URLS: undefined,
    CATCHUP_PEER_URLS: undefined,
    INDEXER_START_BLOCK: 0,
    LEDGER_GENESIS_FILE,
    given: new Set([...given, "PROOF_SEGMENT_BLOCKS" as const]),
    // Its own key, which must never vouch for a real chain; and a checkpoint every minute, not every hour.
    PROOF_KEY_FILE: join(directory, "proof-key"),
    PROOF_SEGMENT_BLOCKS: given.has("PROOF_SEGMENT_BLOCKS") ? context.settings.PROOF_SEGMENT_BLOCKS : 20,
    INDEXER_HEALTH_ADDR: given.has("INDEXER_HEALTH_ADDR") ? context.settings.INDEXER_HEALTH_ADDR : null,
    // So that their examples in the doc pages work.
    WALLET_API_ENABLE_CONFIG: context.settings.WALLET_API_ENABLE_CONFIG || !given.has("WALLET_API_ENABLE_CONFIG"),
    WALLET_API_ENABLE_DATABASE: context.settings.WALLET_API_ENABLE_DATABASE || !given.has("WALLET_API_ENABLE_DATABASE"),
  };
  const caughtUp = Promise.withResolvers<void>();
  await together({ ...context, settings }, [
    (part) => runIndexer(part, database.writer, caughtUp.resolve),
    (part) =>
      runApi(part, database.reader, (url) => void caughtUp.promise.then(() => console.error(welcome(url, node.url)))),
  ]);
}

async function storedChain(context: Context, address: DatabaseAddress): Promise<string | null> {
  await using session = new Session(address, context.settings.INDEXER_DATABASE_TIMEOUT_MS);
  await migrate(address, session.timeoutMs, context);
  return (await session.run(readCoverage)).chainId;
}

/** Only for days that have none, so that prices which someone has imported stay. */
async function storeMadeUpPrices(context: Context, address: DatabaseAddress, chainStart: number): Promise<void> {
  await using session = new Session(address, context.settings.INDEXER_DATABASE_TIMEOUT_MS);
  const stored = await session.run((sql) => readPrices(sql, CURRENCY));
  const prices = new Map<number, string>();
  const last = dayOf(Date.now() / 1000) + DAYS_PRICED_AHEAD;
  for (let day = dayOf(chainStart); day <= last; day++) if (!stored.has(day)) prices.set(day, madeUpPrice(day));
  if (prices.size > 0) await session.run((sql) => storePrices(sql, CURRENCY, prices, true));
}

/** Simulated blocks are timed from the first run, so that a later run goes on with the same chain. */
async function firstRunTime(directory: string): Promise<number> {
  const file = Bun.file(join(directory, START_FILE));
  const stored = (await file.exists()) ? Number(await file.text()) : 0;
  if (stored > 0) return stored;
  const now = Math.floor(Date.now() / 1000);
  await Bun.write(file, String(now));
  return now;
}

function welcome(url: string, nodeUrl: string): string {
  const request = {
    jsonrpc: "2.0",
    id: 1,
    method: "wallet_history.get_wallet_history",
    params: { account: "alice", limit: 3 },
  };
  return `
The demo is running at ${url}
This is not mainnet data: it is a recording of a private chain, then simulated blocks, from ${nodeUrl}
Its ${CURRENCY} prices are made up.

  curl -s ${url} -H 'content-type: application/json' -d '${JSON.stringify(request)}'

Or open ${url}/?account=alice in a browser. Ctrl-C stops it.
`;
}
