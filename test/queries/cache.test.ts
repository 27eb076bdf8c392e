import { expect, test } from "bun:test";
import { pick, seededRandom } from "../../src/simulator/random.ts";
import { accountName } from "../../src/simulator/traffic.ts";
import { blocksOf, busyChain, chainWith, databaseWith, openWriter, transfer } from "../support/chains.ts";
import { proxyDatabase } from "../support/database-proxy.ts";
import { answersCatchUp, startApi } from "../support/services.ts";

const PARTIAL = { WALLET_API_ALLOW_PARTIAL: "true" };

test.each([1, 2])(
  "remembered answers equal fresh ones across new blocks, forks, repairs and joins (seed %d)",
  async (seed) => {
    const [chain, random] = [busyChain(2000, { seed }), seededRandom(seed)];
    const database = await databaseWith(chain, [[101, 200]]);
    const writer = await openWriter(database, chain);
    const cached = await startApi(database, { ...PARTIAL, WALLET_API_THREADS: String(seed) });
    // What the remembered answers are compared with.
    const plain = await startApi(database, { ...PARTIAL, WALLET_API_CACHE_MB: "0" });
    let [first, last] = [101, 200];
    const linked = (blocks) => blocks.map((block) => ({ ...block, link: { id: `id${block.number}`, previous: "" } }));
    const append = (count) => {
      last += count;
      return writer.write(blocksOf(chain, last - count + 1, last));
    };
    const changes = [
      () => append(1),
      () => append(pick(random, [3, 250])),
      () => {
        first -= 10;
        return writer.write(blocksOf(chain, first, first + 9));
      },
      () => writer.replace(blocksOf(busyChain(last, { seed: Math.floor(random() * 1e6) }), last - 2, last)),
      async () => {
        await writer.write(linked(blocksOf(busyChain(last + 2, { seed: 99 }), last + 1, last + 2)));
        await compare();
        await writer.rewind({ number: last + 1, id: `id${last + 1}` }, last + 2);
        await append(2);
      },
    ];
    async function compare() {
      await answersCatchUp();
      const questions = [1, 2, 5, 11].flatMap((index) =>
        ["get_wallet_history", "get_reward_totals", "get_author_rewards"].map((method) => [
          method,
          { account: accountName(index), limit: 5 },
        ]),
      );
      const ask = (api) => Promise.all(questions.map(([method, params]) => api.call(method, params)));
      const expected = await ask(plain);
      expect(expected[0].items).toHaveLength(5);
      for (let again = 0; again < 2; again++) expect(await ask(cached)).toEqual(expected);
    }
    for (const change of [...changes, ...Array.from({ length: 6 }, () => pick(random, changes))]) {
      await compare();
      await change();
    }
    await compare();
  },
);

test("a new block leaves other accounts' answers in memory, under the new window, and REST gives 304 for them", async () => {
  const chain = chainWith(3, {
    1: { transactions: [[transfer("alice", "bob")]] },
    3: { transactions: [[transfer("bob", "carol")]] },
  });
  const database = await databaseWith(chain, [[1, 2]]);
  const api = await startApi(database, PARTIAL);
  const ask = (account) => api.call("get_wallet_history", { account });
  for (const account of ["alice", "bob", "alice", "bob"]) await ask(account);
  // Behind the indexer's back, so that a remembered answer can be told from a fresh one.
  await database.sql`update wallet_operation_events set amount = 7`;
  await (await openWriter(database, chain)).write(blocksOf(chain, 3, 3));
  await answersCatchUp();
  expect(await ask("alice")).toMatchObject({ items: [{ amount: "1.000" }], indexer: { indexed_block: 3 } });
  expect((await ask("bob")).items.map(({ amount }) => amount)).toEqual(["1.000", "7.000"]);

  const url = `${api.url}/v2/wallet/history?account=alice`;
  const etag = (await fetch(url)).headers.get("etag");
  const statusWith = async (tag) => (await fetch(url, { headers: { "if-none-match": tag } })).status;
  expect([await statusWith(etag), await statusWith(`W/${etag}`), await statusWith('"other"')]).toEqual([304, 304, 200]);
});

test("with the database down, neither the status nor a remembered page is given", async () => {
  const database = await databaseWith(busyChain(20));
  const proxy = await proxyDatabase(database);
  const api = await startApi(proxy, PARTIAL);
  const ask = () =>
    Promise.all(["get_status", "get_wallet_history"].map((method) => api.reply(method, { account: "alice" })));
  for (let again = 0; again < 3; again++)
    expect((await ask()).map(({ error }) => error)).toEqual([undefined, undefined]);
  proxy.setDown(true);
  await answersCatchUp();
  expect((await ask()).map(({ error }) => error?.code)).toEqual([-32603, -32603]);
});

test('the counterparties "undefined" and "null" are names like any other', async () => {
  const api = await startApi(
    await databaseWith(chainWith(1, { 1: { transactions: [[transfer("alice", "bob")]] } })),
    PARTIAL,
  );
  const count = async (counterparty) =>
    (await api.call("get_wallet_history", { account: "alice", counterparty })).items.length;
  for (const name of ["undefined", "undefined", "null", "null"]) expect(await count(name)).toBe(0);
  expect(await count(undefined)).toBe(1);
});
