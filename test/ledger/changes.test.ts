// What is answered while the ledger moves, is repaired or is rebuilt.
import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { formatTime } from "../../src/events/time.ts";
import { bookkeepingChain } from "../../src/simulator/bookkeeping-chain.ts";
import { ledgerChain } from "../../src/simulator/ledger-chain.ts";
import { ledgerHeight } from "../../src/store/ledger/state.ts";
import { blocksOf, openWriter, startNode } from "../support/chains.ts";
import { checkpointOf, createDatabase } from "../support/database.ts";
import { builtLedger, exportOf } from "../support/ledger.ts";
import { startApi, startTail } from "../support/services.ts";
import { rejection, until } from "../support/tools.ts";

/** A chain whose last block was a moment ago. */
function recentChain(head, secondsAgo = 0) {
  const now = Math.floor(Date.now() / 1000) - secondsAgo;
  return bookkeepingChain({ seed: 3, fromGenesis: true, head, timeOf: (number) => now - 3 * (head - number) });
}

/** A ledger that lacks one of alice's old rewards, and the repair that adds it. */
async function lackingReward() {
  const chain = await ledgerChain();
  const ledger = await builtLedger(chain);
  const writer = await openWriter(ledger.database, chain);
  const isLacking = ({ account, op_type }) => account === "alice" && op_type === "curation_reward";
  const block = blocksOf(chain, 1100).find(({ events }) => events.some(isLacking));
  const lacking = block.events.find(isLacking);
  async function replaceWith(events) {
    await writer.replace([{ ...block, events }]);
    await ledger.build();
  }
  await replaceWith(
    block.events.filter((event) => event !== lacking).map((event, block_seq) => ({ ...event, block_seq })),
  );
  return { ...ledger, block: block.number, repair: () => replaceWith(block.events) };
}

test("a repair leaves each entry its id, and refuses the cursors and the export that it would make wrong", async () => {
  const { ask, entries, reader, block, repair } = await lackingReward();
  const account = "alice";
  const before = await entries({ account });
  const older = before.findIndex(({ block_num }) => block_num < block);
  const [above, below] = await Promise.all([20, older + 5].map((limit) => ask.page({ account, limit })));
  const file = await exportOf(reader, account);
  file.rowsPerRead = 10;
  await file.read();
  await repair();

  const after = await entries({ account });
  expect(new Set(after.map(({ id }) => id)).size).toBe(before.length + 1);
  const idsOf = (some) => some.filter(({ block_num }) => block_num !== block).map(({ id }) => id);
  expect(idsOf(after)).toEqual(idsOf(before));
  for (const kinds of [undefined, ["transfer"]])
    expect((await rejection(ask.page({ account, kinds, cursor: above.next_cursor }))).message).toMatch(
      /^invalid cursor.*start again/,
    );
  expect((await ask.page({ account, cursor: below.next_cursor })).items).toEqual(before.slice(older + 5, older + 55));
  expect((await rejection(file.read())).message).toBe("the ledger was rebuilt during the export; try again");
});

test("a moment in the past must have been passed, by however little; the present gets what is booked", async () => {
  const chain = await recentChain(100, 200);
  const api = await startApi((await builtLedger(chain)).database);
  const end = chain.header(100).time;
  const account = "alice";
  const fileFor = (to, format) =>
    fetch(`${api.url}/export.csv?${new URLSearchParams({ account, format, to: formatTime(to) })}`);
  for (const seconds of [4, 90]) {
    const at = formatTime(end + seconds);
    for (const [method, params] of [
      ["get_balances", { at }],
      ["get_ledger", { to: at }],
      ["get_balance_series", { to: at }],
    ])
      expect((await api.reply(method, { account, ...params })).error.message).toStartWith(
        `history incomplete: the ledger ends at block 100, ${formatTime(end)}`,
      );
    for (const format of ["ledger", "koinly", "events"])
      expect((await fileFor(end + seconds, format)).status).toBe(503);
  }
  for (const time of [end + 3, end + 86_400])
    expect((await api.call("get_balances", { account, at: formatTime(time) })).block_num).toBe(100);
  for (const [format, reach] of [
    ["ledger", end + 1],
    ["events", end],
  ])
    expect((await fileFor(end + 86_400, format)).headers.get("content-disposition")).toContain(
      `-before-${formatTime(reach).slice(0, 19).replace("T00:00:00", "").replaceAll(":", "")}-`,
    );
});

test("balances asked for when a subscription delivers an event include that event", async () => {
  const [chain, database] = [await recentChain(100, 200), await createDatabase()];
  startTail(database, startNode(chain), { LEDGER_GENESIS_FILE: chain.genesisFile });
  await until(async () => (await ledgerHeight(database.sql)) === 100);
  const api = await startApi(database);
  const client = new WalletHistoryClient({ indexerUrl: api.url });
  const events = client.subscribe({ account: "alice" }, { after: 100 });
  for (let round = 0; round < 12; round++) {
    // What is asked for twice is remembered. Until then, nothing is.
    for (const _ of round < 4 ? [] : [1, 2]) await api.call("get_balances", { account: "alice" });
    do chain.head++;
    while (!blocksOf(chain, chain.head)[0].events.some(({ account }) => account === "alice"));
    while ((await events.next()).value.block_num < chain.head);
    const { block_num, balances } = await api.call("get_balances", {
      account: "alice",
      ...(round % 2 && { block: chain.head }),
    });
    expect([block_num, `${balances.balance} BLURT`]).toEqual([
      chain.head,
      chain.stateAt(chain.head).accounts.alice.balance,
    ]);
  }
  await events.return();
});

test("a commit wakes the ledger, which does not wait for its next poll", async () => {
  const [chain, database] = [await recentChain(100, 200), await createDatabase()];
  const env = { LEDGER_GENESIS_FILE: chain.genesisFile, INDEXER_POLL_INTERVAL_MS: "600000" };
  startTail(database, startNode(chain), env);
  await until(async () => (await ledgerHeight(database.sql)) === 100);
  chain.head = 105;
  await (await openWriter(database, chain)).write(blocksOf(chain, 101));
  await until(async () => (await ledgerHeight(database.sql)) === 105);
  expect(await checkpointOf(database)).toBe(100);
});

test("while a backup holds up a rebuild, no request waits for a lock", async () => {
  const chain = await ledgerChain({ head: 300 });
  const { database, ask, follow } = await builtLedger(chain);
  const waiting = () => database.sql`
    select pid, query_start from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
  await database.sql.begin(async (dump) => {
    await dump`lock ledger_accounts in access share mode`;
    await (await openWriter(database, chain)).replace(blocksOf(chain, 100, 101));
    follow();
    await until(async () => (await waiting()).length);
    const queued = await waiting();
    expect(await rejection(ask.balances({ account: "alice" }))).toMatchObject({ reason: "incomplete" });
    // The rebuild still waits in the same statement, so the request did not queue behind it.
    expect(await waiting()).toEqual(queued);
  });
  await until(async () => (await ledgerHeight(database.sql)) === 300);
});

test("a ledger that other rules made does not answer", async () => {
  const { database } = await builtLedger(await ledgerChain({ head: 100 }));
  await database.sql`update projections set version = version + 1 where name = 'ledger'`;
  const api = await startApi(database);
  expect((await api.reply("get_balances", { account: "alice", block: 5 })).error.message).toStartWith(
    "history incomplete",
  );
  expect((await fetch(`${api.url}/export.csv?account=alice&to=2020-07-05`)).status).toBe(503);
  expect((await api.call("get_status")).ledger_block).toBe(0);
});
