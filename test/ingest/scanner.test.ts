import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { toBatch } from "../../src/events/batch.ts";
import { firstOutOfOrder, timesOf } from "../../src/events/block-times.ts";
import { decodeOperations } from "../../src/events/decode.ts";
import { NameTable } from "../../src/events/name-table.ts";
import { productionOf } from "../../src/events/production.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { Scanner } from "../../src/ingest/scan/scanner.ts";
import { checkReply } from "../../src/node/checks/reply.ts";
import { doubled } from "../../src/simulator/faults.ts";
import { seededRandom } from "../../src/simulator/random.ts";
import { encodeEvents } from "../../src/store/event-row.ts";
import { SortedEvents } from "../../src/store/write/sorted-events.ts";
import { busyChain, chainWith, recordedChain, transfer } from "../support/chains.ts";

const scanner = new Scanner(new NameTable());
const whole = (chain) => ({ first: 1, last: chain.head });

function replyOf(chain, range = whole(chain), wrap = (result, id) => ({ jsonrpc: "2.0", result, id })) {
  const replies = blockNumbers(range).map((number, id) => wrap(chain.replies(number).operations, id));
  return Buffer.from(JSON.stringify(replies.length === 1 ? replies[0] : replies));
}

/** What the ordinary way makes of a reply; undefined where it would refuse it, or ask get_block. */
function fullyParsed(bytes, range) {
  try {
    const replies = [JSON.parse(new TextDecoder().decode(bytes))].flat();
    const blocks = blockNumbers(range).map((number, id) => {
      const checked = checkReply(number, replies.find((reply) => reply.id === id).result);
      if (checked.doubled || checked.skipsTransaction) throw new Error("suspect");
      return {
        number,
        time: checked.time,
        events: decodeOperations(checked.operations),
        production: productionOf(checked.operations),
      };
    });
    if (firstOutOfOrder(blocks.map(timesOf)) >= 0) throw new Error("out of order");
    return toBatch(blocks, scanner.builder);
  } catch {
    return undefined;
  }
}

const ids = Array.from({ length: 100_000 }, (_, index) => index + 1);
const rowsOf = (batch) => Buffer.concat([...encodeEvents(new SortedEvents([batch], () => ids))]).toString("hex");
const comparable = (batch) =>
  batch && {
    rows: rowsOf(batch),
    times: batch.times,
    production: batch.production,
    earliest: batch.earliestEvent,
    offsets: batch.offsets,
  };

function expectSameRows(bytes, range) {
  const scanned = scanner.scan(bytes, range);
  expect(scanned).toBeDefined();
  expect(comparable(scanned.batch)).toEqual(comparable(fullyParsed(bytes, range)));
}

test("the real recording scans to the rows of a full parse, in a batch and block by block", async () => {
  const chain = await recordedChain();
  expectSameRows(replyOf(chain), whole(chain));
  for (const first of blockNumbers(whole(chain)))
    expectSameRows(replyOf(chain, { first, last: first }), { first, last: first });
});

test("a gateway's order of members is taken, and a block can be parsed on its own", () => {
  const chain = busyChain(50);
  const bytes = replyOf(chain, whole(chain), (result, id) => ({ id, jsonrpc: "2.0", result }));
  expectSameRows(bytes, whole(chain));
  expect(scanner.scan(bytes, whole(chain)).parse(6)).toEqual(chain.replies(7).operations);
});

test("any text, amount, field order and extra field scans to the rows of a full parse", async () => {
  const lookalikes = [
    '"',
    "\\",
    '\\"',
    "]}",
    '{"trx_id":"',
    '"op":["transfer",{',
    "\0",
    "é",
    "\u2028",
    "\x7f",
    "a",
    " ",
  ];
  const text = fc.oneof(
    fc.array(fc.constantFrom(...lookalikes)).map((parts) => parts.join("")),
    fc.string(),
    fc.string({ unit: "grapheme" }),
  );
  const name = fc.stringMatching(/^[ab.-]{1,20}$/);
  const amount = (places, symbol) =>
    fc
      .tuple(fc.bigInt({ min: 0n, max: 10n ** 24n - 1n }), fc.nat(23), fc.nat(10 ** places - 1))
      .map(([whole, cut, part]) => `${whole / 10n ** BigInt(cut)}.${String(part).padStart(places, "0")} ${symbol}`);
  const [blurt, vests] = [amount(3, "BLURT"), amount(6, "VESTS")];
  const operation = (type, fields) =>
    fc
      .tuple(fc.record(fields), fc.nat(3), fc.option(fc.jsonValue({ maxDepth: 2 }), { freq: 2, nil: undefined }))
      .map(([body, turn, extra]) => {
        const entries = Object.entries({ ...body, extra });
        return [type, Object.fromEntries([...entries.slice(turn), ...entries.slice(0, turn)])];
      });
  const signed = fc.oneof(
    operation("transfer", { from: name, to: name, amount: blurt, memo: text }),
    operation("transfer_to_vesting", { from: name, to: fc.oneof(name, fc.constant("")), amount: blurt }),
    operation("delegate_vesting_shares", { delegator: name, delegatee: name, vesting_shares: vests }),
    operation("transfer_other", { body: text }),
  );
  const virtual = fc.oneof(
    operation("author_reward", { author: name, permlink: text, blurt_payout: blurt, vesting_payout: vests }),
    operation("curation_reward", { curator: name, reward: vests, comment_author: name, comment_permlink: text }),
    operation("fee_pay", { payer: text }),
  );
  const block = fc.record({
    transactions: fc.array(fc.array(signed, { minLength: 1, maxLength: 3 }), { maxLength: 3 }),
    virtual: fc.array(virtual, { maxLength: 4 }),
  });
  await fc.assert(
    fc.property(
      fc.array(block, { minLength: 1, maxLength: 4 }),
      fc.integer({ min: 1, max: 90_000 }),
      (blocks, beat) => {
        const chain = chainWith(blocks.length, [{}, ...blocks], { timeOf: (number) => 1_600_000_000 + beat * number });
        expectSameRows(replyOf(chain), whole(chain));
      },
    ),
    { numRuns: 400 },
  );
});

test("with any one byte changed or cut, it gives up or gives what a full parse does", () => {
  const chain = chainWith(2, {
    1: { transactions: [[transfer("ann", "bob", "10.500", "hi"), ["vote", { a: ["]"] }]], [transfer("bob", "ann")]] },
    2: {
      virtual: [
        [
          "author_reward",
          { author: "ann", permlink: "p", blurt_payout: "0.001 BLURT", vesting_payout: "2.000000 VESTS" },
        ],
      ],
    },
  });
  const [sound, range] = [replyOf(chain), whole(chain)];
  let taken = 0;
  for (let at = 0; at < sound.length; at++) {
    expect(scanner.scan(sound.subarray(0, at), range)).toBeUndefined();
    const changed = [...'"\\019aA,.}] \xff'].map((byte) => Buffer.from(sound).fill(byte, at, at + 1, "latin1"));
    for (const bytes of [...changed, Buffer.concat([sound.subarray(0, at), sound.subarray(at + 1)])]) {
      const scanned = comparable(scanner.scan(bytes, range)?.batch);
      if (!scanned) continue;
      taken++;
      expect(scanned).toEqual(comparable(fullyParsed(bytes, range)));
    }
  }
  expect(taken).toBeGreaterThan(1000);
});

test("with a stretch cut out or repeated, or bytes changed, it never takes what a full parse refuses or reads otherwise", async () => {
  const [random, recorded] = [seededRandom(28), await recordedChain()];
  const samples = [
    [busyChain(3, { seed: 4 }), 1, 3],
    [busyChain(3, { seed: 9 }), 1, 3],
    [recorded, 50, 53],
  ].map(([chain, first, last]) => [replyOf(chain, { first, last }), { first, last }]);
  const below = (limit) => Math.floor(random() * limit);
  let taken = 0;
  for (let round = 0; round < 200_000; round++) {
    const [sound, range] = samples[round % samples.length];
    const from = below(sound.length);
    // A start before the end repeats the stretch between them.
    const bytes = Buffer.concat([sound.subarray(0, from), sound.subarray(Math.max(0, from + below(1200) - 200))]);
    if (round % 4 === 0) bytes[below(bytes.length)] = below(256);
    const scanned = comparable(scanner.scan(bytes, range)?.batch);
    if (!scanned) continue;
    taken++;
    expect(scanned).toEqual(comparable(fullyParsed(bytes, range)));
  }
  expect(taken).toBeGreaterThan(200);
});

test.each([
  ["empty", () => []],
  ["doubled", doubled],
  ["without virtual operations", (operations) => operations.filter((applied) => applied.virtual_op === 0)],
  ["short of a transaction", (operations) => operations.slice(1)],
  ["another block", (operations) => operations.map((applied) => ({ ...applied, block: 2 }))],
])("a reply that is %s is left to the full checks", (_, spoil) => {
  const chain = chainWith(1, { 1: { transactions: [[transfer("ann", "bob")], [transfer("bob", "ann")]] } });
  const bytes = replyOf(chain, whole(chain), (result, id) => ({ jsonrpc: "2.0", result: spoil(result), id }));
  expect(scanner.scan(bytes, whole(chain))).toBeUndefined();
});
