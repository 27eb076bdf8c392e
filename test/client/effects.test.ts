import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { toUnits } from "../../src/events/amounts.ts";
import { chainWith, databaseWith, recordedChain } from "../support/chains.ts";
import { ALL_TYPES } from "../support/oracle.ts";
import { startApi } from "../support/services.ts";

const SIGNS = { earned: 1n, moved_in: 1n, moved_out: -1n };

/** Gives an account's events, each with the effect that the client finds for it. */
async function effectsIn(chain) {
  const api = await startApi(await databaseWith(chain));
  const client = new WalletHistoryClient({ indexerUrl: api.url });
  return async (account) => {
    const events = await api.history({ account, op_types: ALL_TYPES });
    return Promise.all(events.map(async (event) => ({ event, effect: await client.effectOf(event) })));
  };
}

test("savings, escrow and claims count once", async () => {
  const effectsOf = await effectsIn(await recordedChain());
  const net = async (account, pattern) =>
    (await effectsOf(account))
      .filter(({ event }) => pattern.test(event.op_type))
      .reduce((sum, { event, effect }) => sum + (SIGNS[effect] ?? 0n) * toUnits(event.amount), 0n);
  // Of three requests, one went to herself, one was cancelled, and 50 BLURT went to dave.
  expect([await net("alice", /from_savings/), await net("dave", /from_savings/)]).toEqual([-50_000n, 50_000n]);
  // Of four escrows, 40 and 60 BLURT were released to bob; the rest came back, mostly without an operation.
  expect([await net("alice", /escrow/), await net("bob", /escrow/)]).toEqual([-100_000n, 100_000n]);
  expect(await net("alice", /claim/)).toBe(0n);
});

test("a savings request to another counts only once paid, also when its id is used again", async () => {
  const body = (amount) => ({ from: "ann", to: "bob", request_id: 1, amount: `${amount} BLURT`, memo: "" });
  const request = (amount) => ({ transactions: [[["transfer_from_savings", body(amount)]]] });
  const effectsOf = await effectsIn(
    chainWith(9, {
      2: request("1.000"),
      3: { transactions: [[["cancel_transfer_from_savings", { from: "ann", request_id: 1 }]]] },
      4: request("2.000"),
      5: { virtual: [["fill_transfer_from_savings", body("2.000")]] },
      6: request("4.000"),
    }),
  );
  expect((await effectsOf("ann")).map(({ effect }) => effect)).toEqual([
    "announced",
    "moved_out",
    "announced",
    "announced",
  ]);
});
