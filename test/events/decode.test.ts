import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { BLURT, fromUnits, toUnits, VESTS } from "../../src/events/amounts.ts";
import { decodeOperations } from "../../src/events/decode.ts";
import { normalizeAccount } from "../../src/events/names.ts";
import { isOpType, OP_TYPES } from "../../src/events/operations.ts";
import { parseTypedTime } from "../../src/events/time.ts";
import { loadRecording } from "../../src/simulator/recording.ts";
import { chainWith, curation, transfer } from "../support/chains.ts";
import { ALL_TYPES } from "../support/oracle.ts";
import { restoreOperation } from "../support/restore.ts";

const operationsOf = (content) => chainWith(7, { 7: content }).replies(7).operations;
const decode = (content) => decodeOperations(operationsOf(content));
const vote = ["vote", { voter: "alice", author: "bob", permlink: "p", weight: 1 }];

test("op_in_trx counts a transaction's operations, ignored ones too; block_seq counts events", () => {
  const twice = [transfer("alice", "bob"), vote, transfer("alice", "bob")];
  const events = decode({ transactions: [twice, [transfer("bob", "carol")]], virtual: [curation("alice")] });
  expect(events.map((event) => [event.account, event.role, event.op_in_trx, event.block_seq])).toEqual([
    ["alice", "sender", 0, 0],
    ["bob", "receiver", 0, 1],
    ["alice", "sender", 2, 2],
    ["bob", "receiver", 2, 3],
    ["bob", "sender", 0, 4],
    ["carol", "receiver", 0, 5],
    ["alice", "curator", 0, 6],
  ]);
});

test("a reward's leftover transaction id is dropped", () => {
  const operations = operationsOf({ virtual: [curation("alice")] }).map((op) => ({ ...op, trx_id: "ab".repeat(20) }));
  expect(decodeOperations(operations)).toMatchObject([{ trx_id: null, virtual_op: 2 }]);
});

test("interest, which the recording lacks, goes to its owner", () => {
  expect(decode({ virtual: [["interest", { owner: "alice", interest: "0.000 BLURT" }]] })).toMatchObject([
    { account: "alice", role: "owner", amount: "0.000", symbol: "BLURT", vesting_amount: null },
  ]);
});

test("unknown operations are ignored, whatever they are called", () => {
  expect(decode({ virtual: ["fee_pay", "constructor", "__proto__"].map((type) => [type, {}]) })).toEqual([]);
});

test.each([
  [{ amount: "1.0 BLURT" }, "amount"],
  [{ amount: "1.000 STEEM" }, "amount"],
  [{ amount: "-1.000 BLURT" }, "amount"],
  [{ amount: { amount: "1000", precision: 3 } }, "amount"],
  [{ to: undefined }, "to"],
  [{ memo: 7 }, "memo"],
])("a transfer with %j is an error that names block and field", (change, field) => {
  const broken = ["transfer", { ...transfer("alice", "bob")[1], ...change }];
  expect(() => decode({ transactions: [[broken]] })).toThrow(`block 7: cannot decode transfer: field "${field}"`);
});

test("every recorded operation can be rebuilt from its first event, unknown fields included", async () => {
  const recorded = (await loadRecording()).flatMap((block) => block.operations).filter(({ op }) => isOpType(op[0]));
  expect(new Set([...recorded.map(({ op }) => op[0]), "interest"])).toEqual(new Set(ALL_TYPES));
  expect(OP_TYPES).toEqual(ALL_TYPES);
  for (const applied of recorded) {
    for (const op of [applied.op, [applied.op[0], { ...applied.op[1], extensions: [{ later: "\0" }] }]]) {
      expect(restoreOperation(decodeOperations([{ ...applied, op }])[0])).toEqual(op);
    }
  }
});

test("amounts keep every digit, past 64 bits too", () => {
  fc.assert(
    fc.property(fc.bigInt(0n, 10n ** 27n - 1n), fc.constantFrom(BLURT, VESTS), (units, asset) => {
      expect(toUnits(fromUnits(units, asset))).toBe(units);
    }),
  );
  const amount = "123456789012345678901234.567";
  expect(decode({ transactions: [[transfer("alice", "bob", amount)]] })[0].amount).toBe(amount);
});

test.each([
  [" @Alice\n", "alice"],
  ["agent.smith", "agent.smith"],
  ["gina-genesis", "gina-genesis"],
  ...["al", "1abc", "abc-", "abc.de", "a".repeat(17), "@@alice", "al ice", "\u212Aate", ""].map((name) => [name, null]),
])("the name %j is %j", (typed, name) => {
  expect(normalizeAccount(typed) ?? null).toBe(name);
});

test.each([
  ["2026-05-01", "2026-05-01T00:00:00Z"],
  [" 2026-05-01t12:30:00z ", "2026-05-01T12:30:00Z"],
  ["2026-05-01 12:30", "2026-05-01T12:30:00Z"],
  ["2026-05-01T12:30:00.250", "2026-05-01T12:30:00.250Z"],
  ["2026-05-01T01:00:00+02:00", "2026-04-30T23:00:00Z"],
  ["2026-05-01T01:00:00-0530", "2026-05-01T06:30:00Z"],
  ["2024-02-29", "2024-02-29T00:00:00Z"],
])("the time %j is %s", (typed, iso) => {
  expect(parseTypedTime(typed)).toBe(Date.parse(iso) / 1000);
});

test.each(["2026-02-30", "2026-13-01", "2026-05-01T25:00", "2026-05-01T10:00+24:00", "01/05/2026", "today", ""])(
  "%j is no time",
  (typed) => expect(parseTypedTime(typed)).toBeUndefined(),
);
