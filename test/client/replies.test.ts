import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { Operator } from "../../src/client/operator.ts";
import { rejection } from "../support/tools.ts";

// Nothing is sent to it: each client here has its own `fetch`.
const indexerUrl = "http://127.0.0.1:1";
const account = "alice";
const refusal = (code, message) => Response.json({ error: { code, message } });

/** A client whose requests, all but those for the status, are answered by `reply`. */
function clientOf(reply) {
  const sent = [];
  async function fetch(_, { body }) {
    const { method, params } = JSON.parse(body);
    if (method.endsWith("get_status")) return Response.json({ result: { indexed_block: 9, lag_seconds: 0 } });
    return reply(params, sent.push(params));
  }
  return { client: new WalletHistoryClient({ indexerUrl, fetch, timeoutMs: 500 }), sent };
}

test.each([
  ["incomplete", -32603, "history incomplete"],
  ["incomplete", -32603, "history incomplete: the ledger is at block 7"],
  ["busy", -32603, "server busy"],
  ["malformed", -32602, 'invalid params: unknown parameter "rate limit"'],
  ["malformed", -32600, "invalid request"],
  ["unavailable", -32603, "internal error"],
])("a refusal is %s, and is not sent again: %d %s", async (reason, code, message) => {
  const { client, sent } = clientOf(() => refusal(code, message));
  expect(await rejection(client.getBalances({ account }))).toMatchObject({ reason, code, message });
  expect(sent).toHaveLength(1);
});

test("one request outlasts dead connections and each kind of rate limit", async () => {
  const die = () => Promise.reject(new TypeError("connection reset"));
  const replies = [
    die,
    () => refusal(-32600, "rate limit exceeded"),
    die,
    () => new Response("<html>", { status: 429 }),
    () => Response.json({ result: { account } }),
  ];
  const { client } = clientOf((_, count) => replies[count - 1]());
  expect(await client.getBalances({ account })).toEqual({ account, source: "indexer" });

  const dead = clientOf(die);
  expect(await rejection(dead.client.getBalances({ account }))).toMatchObject({ reason: "disconnected" });
  expect(dead.sent).toHaveLength(6);
});

test("an operator's limits are waited out, and its other words are made safe to print", async () => {
  const replies = [refusal(429, "slow down"), refusal(503, "server busy"), refusal(404, `a\u001b${"b".repeat(300)}`)];
  const operator = new Operator(indexerUrl, { timeoutMs: 5000, fetch: async () => replies.shift() });
  expect(await rejection(operator.get("status"))).toMatchObject({ code: 404, message: `a ${"b".repeat(198)}` });
});

const NONE = { account, block_num: 9, power_down: null, delegations_out: [], escrows: [] };
const PAGES = {
  first: { ...NONE, delegations_out: [1, 2], escrows: [7], next_cursor: "second" },
  second: { ...NONE, delegations_out: [3, 4], next_cursor: "third" },
  third: { ...NONE, delegations_out: [5], next_cursor: null },
};

test.each([
  ["getPositions", {}],
  ["getCurrentPositions", { unknown: [] }],
])("%s joins the pages, and sends no cursor that it was not given", async (method, more) => {
  const whole = { ...NONE, delegations_out: [1, 2, 3, 4, 5], escrows: [7] };
  const paged = clientOf(({ cursor = "first" }) => Response.json({ result: PAGES[cursor] }));
  const unpaged = clientOf(() => Response.json({ result: whole }));
  for (const { client } of [paged, unpaged])
    expect(await client[method]({ account })).toEqual({ ...whole, ...more, source: "indexer" });
  expect(paged.sent).toEqual([{ account }, { account, cursor: "second" }, { account, cursor: "third" }]);
  expect(unpaged.sent).toEqual([{ account }]);

  const { client } = clientOf(({ cursor }) =>
    cursor ? refusal(-32602, "invalid cursor") : Response.json({ result: PAGES.first }),
  );
  expect(await rejection(client[method]({ account }))).toMatchObject({ code: -32603, reason: "unavailable" });
});
