import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { elementsOf } from "../../src/proofs/json-elements.ts";
import { requireOneIndexEach, requirePossibleFields } from "../../src/proofs/unproved.ts";
import { blocksOf, recordedChain } from "../support/chains.ts";

const blocks = blocksOf(await recordedChain());
const events = blocks.flatMap((block) => block.events);
const one = (type, role = "sender") => events.find((event) => event.op_type === type && event.role === role);
const withExtra = (event, fields) => ({ ...event, extra: JSON.stringify({ ...JSON.parse(event.extra), ...fields }) });
const [transfer, reward] = [one("transfer"), one("curation_reward", "curator")];

test("all that the real node gave passes, as do a wrapped number and a later node's small field", () => {
  for (const event of [...events, { ...reward, virtual_op: 0 }, withExtra(reward, { extensions: [], paid: true })])
    expect(requirePossibleFields(event)).toBe(event);
  for (const block of blocks) requireOneIndexEach(block.events);
});

test.each([
  ["a long new field", withExtra(transfer, { junk: "x".repeat(200) })],
  ["a field that would replace a proved one", withExtra(transfer, { amount: "9.000 BLURT" })],
  ["padding", { ...transfer, extra: `{"a":1${" ".repeat(500)}}` }],
  ["a repeated name", { ...transfer, extra: `{"a":"${"x".repeat(500)}","a":1}` }],
  ["extra on the second event", withExtra(one("transfer", "receiver"), { a: 1 })],
  ["an agent that is no account", withExtra(one("escrow_approve"), { agent: "Not an account" })],
  ["more text than a transaction holds", withExtra(one("escrow_transfer"), { json_meta: "x".repeat(70_000) })],
  ["another receiver of a power-up", withExtra(one("transfer_to_vesting"), { to: "thief" })],
  ["an index beyond any block", { ...transfer, trx_in_block: 1_000_000 }],
  ["a number beyond 16 bits", { ...reward, virtual_op: 1_000_000 }],
  ["a number on a signed operation", { ...transfer, virtual_op: 1 }],
  ["an index on a virtual operation", { ...reward, trx_in_block: 0 }],
])("%s is refused", (_, event) => {
  expect(() => requirePossibleFields(event)).toThrow("impossible");
});

test("a transaction has one index in its block", () => {
  for (const change of [{ trx_in_block: transfer.trx_in_block + 1 }, { trx_id: "f".repeat(40) }])
    expect(() => requireOneIndexEach([transfer, { ...transfer, ...change }])).toThrow("trx_in_block");
});

test("a list is cut between its elements, whatever their strings hold", () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'"\\,[]{}é ') });
  fc.assert(
    fc.property(fc.array(fc.oneof(fc.jsonValue(), awkward)), fc.nat(40), fc.nat(1), (list, minBytes, indent) => {
      const text = JSON.stringify(list, null, indent);
      const runs = [...elementsOf(Buffer.from(text), minBytes)].map((run) => JSON.parse(`[${run}]`));
      expect(runs.flat()).toEqual(JSON.parse(text));
      if (minBytes === 0) expect(runs).toHaveLength(list.length);
    }),
    { numRuns: 500 },
  );
});
