import { expect, test } from "bun:test";
import { HistoryVerifier, WalletHistoryClient } from "../../src/client/index.ts";
import { formatTime } from "../../src/events/time.ts";
import { chainWith, curation, transfer } from "../support/chains.ts";
import { historyNode } from "../support/histories.ts";
import { startLiar, startOperator } from "../support/operators.ts";
import { ALL_TYPES } from "../support/oracle.ts";
import { rejection } from "../support/tools.ts";

const ANN = { account: "ann", op_types: ALL_TYPES };
const twin = transfer("bob", "ann", "1.000", "a");
const crowded = {
  transactions: [[twin, twin, transfer("ann", "bob", "2.000"), twin]],
  virtual: Array(7).fill(curation("ann")),
};
const chain = chainWith(25, { 2: crowded, 5: { transactions: [[twin]] }, 22: crowded });
const UNKNOWN = `5-${"0".repeat(32)}-0`;
const ids = async (events) => (await Array.fromAsync(events)).map(({ id }) => id);

test("any event's id is a cursor, from both sources, whether or not the event matches the query", async () => {
  const { url } = await startOperator(chain);
  const cursors = [];
  const fetch = (address, init) => {
    cursors.push(JSON.parse(init.body).params?.cursor);
    return globalThis.fetch(address, init);
  };
  for (const source of [{ indexerUrl: url, fetch }, { nodeUrl: historyNode(chain).url }]) {
    const client = new WalletHistoryClient(source);
    const all = await ids(client.history(ANN));
    expect(new Set(all).size).toBe(23);
    // The period parts block 22: its transfers have the time of the block before.
    for (const filter of [{}, { op_types: ["transfer"], direction: "in" }, { to: formatTime(chain.header(22).time) }]) {
      const matching = await ids(client.history({ ...ANN, ...filter }));
      for (const [place, cursor] of all.entries())
        expect(await ids(client.history({ ...ANN, ...filter, cursor, limit: 9 }))).toEqual(
          all.slice(place + 1).filter((id) => matching.includes(id)),
        );
    }
    expect(await rejection(client.getWalletHistory({ ...ANN, cursor: UNKNOWN }))).toMatchObject({
      code: -32602,
      message: "invalid cursor: no event of this account has that id",
    });
  }
  // An indexer of release 0.2.0 takes only its own cursors.
  expect(cursors.filter((cursor) => cursor?.includes("-"))).toEqual([]);
});

test("the verifier gives the same ids whatever the server says, across pages, and goes on from any", async () => {
  const operator = await startOperator(chain, { env: { WALLET_API_MAX_LIMIT: "3" } });
  const all = await ids(new WalletHistoryClient({ nodeUrl: historyNode(chain).url }).history(ANN));
  const liar = startLiar(operator, (reply) => {
    for (const item of reply.items ?? []) item.id = UNKNOWN;
  });
  const ann = await new HistoryVerifier({ urls: [liar.url], trustedKeys: [operator.key] }).account("ann");
  expect(await ids(ann.events())).toEqual(all);
  expect(await ids((await Array.fromAsync(ann.provedPages())).flat())).toEqual(all.slice(11));
  for (const [place, cursor] of all.entries()) expect(await ids(ann.events({ cursor }))).toEqual(all.slice(place + 1));
  for (const cursor of [UNKNOWN, "x"]) expect((await rejection(ids(ann.events({ cursor })))).reason).toBe("malformed");
});
