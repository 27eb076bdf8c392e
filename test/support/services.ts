import { runBackfill } from "../../src/cli/ingest/backfill.ts";
import { runIndexer } from "../../src/cli/ingest/indexer.ts";
import { runApi } from "../../src/cli/serve/api.ts";
import { parseSettings } from "../../src/config/settings.ts";
import { afterTest } from "./cleanup.ts";
import { checkpointOf } from "./database.ts";
import { recordingLog, until } from "./tools.ts";

/** Quick polls, and no fixed port. */
export const TEST_ENV = {
  INDEXER_TRAIL_BLOCKS: "0",
  INDEXER_POLL_INTERVAL_MS: "20",
  INDEXER_HEALTH_ADDR: "",
  API_BIND_PORT: "0",
  GRPC_BIND_PORT: "0",
  RELAY_BIND_PORT: "0",
  // The tests of proofs turn it on, each with a key of its own.
  PROOF_SEALING: "false",
  WALLET_API_RATE_RPS: "0",
};

/** Waits until every API answers from the database as it is now. An answer may be up to 50 ms behind it. */
export const answersCatchUp = () => Bun.sleep(50);

/** Runs a command's body in this process. `ended` gives the error that it ended with, if any. */
export function startService(env, run) {
  const recorded = recordingLog();
  const controller = new AbortController();
  const settings = parseSettings({ ...TEST_ENV, ...env });
  const ended = run({ settings, log: recorded.log, signal: controller.signal }).then(
    () => undefined,
    (error) => error,
  );
  const stop = () => {
    controller.abort();
    return ended;
  };
  afterTest(stop);
  return { ...recorded, ended, stop };
}

export function startTail(database, nodes, env = {}) {
  const urls = [nodes].flat().map((node) => node.url);
  const tail = startService({ BLURT_RPC_URL: urls.join(), ...env }, (context) => runIndexer(context, database.writer));
  let failure = null;
  void tail.ended.then((error) => {
    failure = error;
  });
  const reach = (block, timeoutMs = undefined) =>
    until(async () => (failure ? Promise.reject(failure) : (await checkpointOf(database)) >= block), timeoutMs);
  return { ...tail, reach };
}

export function startBackfill(database, nodes, env = {}) {
  const urls = [nodes].flat().map((node) => node.url);
  return startService({ BACKFILL_RPC_URLS: urls.join(), ...env }, (context) => runBackfill(context, database.writer));
}

export async function startApi(database, env = {}) {
  const listening = Promise.withResolvers();
  const api = startService(env, (context) => runApi(context, database.reader, listening.resolve));
  const url = await Promise.race([listening.promise, api.ended.then((error) => Promise.reject(error))]);
  return { ...api, ...jsonRpc(url), grpcUrl: api.logged(/API listening/)[0]?.grpc };
}

export function jsonRpc(url) {
  const post = (body, headers = {}) =>
    fetch(url, { method: "POST", headers, body: typeof body === "string" ? body : JSON.stringify(body) });
  const reply = async (method, params, headers = {}) =>
    (await post({ jsonrpc: "2.0", id: 1, method: `wallet_history.${method}`, params }, headers)).json();
  async function call(method, params = undefined) {
    const { result, error } = await reply(method, params);
    if (error) throw new Error(`${method}: ${JSON.stringify(error)}`);
    return result;
  }
  async function history(params, method = "get_wallet_history") {
    const items = [];
    let cursor = null;
    do {
      const page = await call(method, { limit: 200, ...params, cursor });
      items.push(...page.items);
      cursor = page.next_cursor;
    } while (cursor);
    return items;
  }
  return { url, post, reply, call, history };
}
