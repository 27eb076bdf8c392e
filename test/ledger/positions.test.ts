import { expect, test } from "bun:test";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { nodeTime } from "../../src/simulator/blocks.ts";
import { GENESIS_TIME } from "../../src/simulator/chain.ts";
import { blocksOf, chainWith, openWriter } from "../support/chains.ts";
import { builtLedger } from "../support/ledger.ts";
import { startApi } from "../support/services.ts";
import { rejection } from "../support/tools.ts";

const COUNT = 2500;
const many = (operationOf) => ({ transactions: Array.from({ length: COUNT }, (_, index) => [operationOf(index)]) });
const nameOf = (index) => `user-${String(index).padStart(4, "0")}`;
const delegation = (index) => [
  "delegate_vesting_shares",
  { delegator: nameOf(index), delegatee: "pool", vesting_shares: "1.000000 VESTS" },
];
const escrow = (index) => [
  "escrow_transfer",
  {
    from: "pool",
    to: "bob",
    agent: "carol",
    escrow_id: index,
    blurt_amount: "1.000 BLURT",
    fee: "0.000 BLURT",
    // Every other one runs out in block 5.
    ratification_deadline: nodeTime(GENESIS_TIME + (index % 2 ? 15 : 9999)),
    escrow_expiration: nodeTime(GENESIS_TIME + 99_999),
    json_meta: "",
  },
];

test("long lists of positions are paged, and are no part of what a balance is read from", async () => {
  const chain = chainWith(3, { 2: many(delegation), 3: many(escrow) });
  const { database, ask, build } = await builtLedger(chain);
  const [{ bytes }] = await database.sql`
    select (select length(state) from ledger_state) + (select length(state) from ledger_accounts where name = 'pool') as bytes`;
  expect(bytes).toBeLessThan(8000);

  const first = await ask.positions({ account: "pool" });
  expect([first.delegations_in.length, first.escrows.length]).toEqual([1000, 1000]);
  expect((await ask.positions({ account: "pool", limit: 2, cursor: first.next_cursor })).escrows).toMatchObject([
    { escrow_id: 1000 },
    { escrow_id: 1001 },
  ]);
  expect((await rejection(ask.positions({ account: "bob", cursor: first.next_cursor }))).message).toStartWith(
    "invalid cursor",
  );

  chain.head = 6;
  await (await openWriter(database, chain)).write(blocksOf(chain, 4));
  await build();
  const whole = await new WalletHistoryClient({ indexerUrl: (await startApi(database)).url }).getPositions({
    account: "pool",
  });
  const indexes = Array.from({ length: COUNT }, (_, index) => index);
  expect(whole.delegations_in.map(({ delegator }) => delegator)).toEqual(indexes.map(nameOf));
  expect(whole.escrows.map(({ escrow_id }) => escrow_id)).toEqual(indexes.filter((index) => index % 2 === 0));
});
