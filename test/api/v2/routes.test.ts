import { expect, test } from "bun:test";
import { LEDGER_GENESIS_FILE, ledgerChain } from "../../../src/simulator/ledger-chain.ts";
import { blocksOf, busyChain, databaseWith, startNode } from "../../support/chains.ts";
import { createDatabase } from "../../support/database.ts";
import { ledgerOf } from "../../support/ledger.ts";
import { seal, sealEnv, startOperator } from "../../support/operators.ts";
import { routeProbes } from "../../support/routes.ts";
import { startApi } from "../../support/services.ts";
import { until } from "../../support/tools.ts";
import { openStream } from "../../support/v2.ts";

const chain = busyChain(200);
const event = blocksOf(chain, 100)
  .flatMap((block) => block.events)
  .find(({ trx_id }) => trx_id);
const PROBES = routeProbes({
  id: event.trx_id,
  height: 200,
  segmentBlocks: 20,
  block: event.block_num,
  ledgerAccount: "blurt.dao",
});
const everyModule = () => ({
  WALLET_API_ENABLE_CONFIG: "true",
  WALLET_API_ENABLE_DATABASE: "true",
  WALLET_API_DEFAULT_LIMIT: "1",
  BLURT_RPC_URL: startNode(chain).url,
});

async function answerOf(api, { path, send, isStream }) {
  if (!isStream) return send(api.url).then(async (response) => [response.status, await response.json()]);
  const { status, frames } = path.endsWith("/accounts")
    ? await openStream(
        api,
        "accounts",
        {},
        { method: "POST", body: JSON.stringify({ from: 1, accounts: ["user-1", "user-2"] }) },
      )
    : await openStream(api, `${path.split("/").at(-1)}?from=1`);
  await until(() => frames.length > 0);
  const { type: _, ...message } = frames[0];
  return [status, message];
}

test("every route answers a valid request with exactly its fields", async () => {
  const api = await startOperator(chain, { env: everyModule() });
  const recorded = await ledgerChain({ head: 200 });
  const booked = await databaseWith(recorded);
  const ledger = ledgerOf(booked, recorded, startNode(recorded), LEDGER_GENESIS_FILE);
  await ledger.build();
  await ledger.rank();
  await seal(booked, sealEnv());
  const ledgerApi = await startApi(booked, everyModule());
  // An uptime of zero is left out of the answer.
  await until(() => process.uptime() >= 1);
  const answers = {};
  for (const probe of PROBES) {
    const [status, body] = await answerOf(probe.needsLedger ? ledgerApi : api, probe);
    answers[probe.path] = [status, Object.keys(body).sort()];
  }
  const fieldsOf = ({ path, fields }) => [path, [200, fields.toSorted()]];
  expect(answers).toEqual(Object.fromEntries(PROBES.map(fieldsOf)));
});

test("on an empty database, each route has its own status and reason", async () => {
  const api = await startApi(await createDatabase(), everyModule());
  const REASONS = { 404: "nothing is sealed yet", 503: "history incomplete" };
  const WITHOUT_LEDGER = {
    404: "no books are signed yet: that needs both the seal and the ledger",
    503: "history incomplete: the ledger is not built yet; start the indexer, or run ledger",
  };
  const answers = {};
  for (const { path, send, isStream } of PROBES) {
    const response = await send(api.url);
    const body = isStream && response.ok ? await response.body.cancel() : await response.json();
    answers[path] = [response.status, body?.error?.message];
  }
  const refusalOf = ({ path, statusWhenEmpty, needsLedger }) => [
    path,
    [statusWhenEmpty, needsLedger ? WITHOUT_LEDGER[statusWhenEmpty] : REASONS[statusWhenEmpty]],
  ];
  expect(answers).toEqual(Object.fromEntries(PROBES.map(refusalOf)));
});
