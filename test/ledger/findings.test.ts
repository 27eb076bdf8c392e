import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { Adjustments } from "../../src/ledger/adjustments.ts";
import { revise } from "../../src/ledger/findings.ts";

const SUBJECT = { name: "ann", opening: {}, gains: [] };
const BOOKED = { height: 1e9, hasGenesis: true, unknownFrom: 1 };

/** Each check is the node's surplus and the number of guessed fees so far. They are 100 blocks apart. */
function adjustmentsAfter(checks) {
  let findings = [];
  for (const [place, [balance, fees = 0]] of checks.entries()) {
    const block = 100 * (place + 1);
    const seen = { block, earliest: block, time: 3 * block, provisional: false, balances: {}, guessedVests: 0n };
    findings = revise(
      SUBJECT,
      findings,
      { ...seen, difference: { balance: BigInt(balance) }, guessedFees: BigInt(fees) },
      true,
    );
  }
  return new Adjustments(
    SUBJECT,
    findings.map(({ seen }) => seen),
    BOOKED,
  );
}

test("a fee that a check has agreed with stays when the next proposal costs more", () => {
  const adjustments = adjustmentsAfter([
    [-90_000, 1],
    [-90_000, 1],
    [-980_000, 2],
  ]);
  expect([adjustments.laidOnFees(1n), adjustments.laidOnFees(2n), adjustments.unexplained]).toEqual([
    -90_000n,
    -980_000n,
    [],
  ]);
});

test("one fee takes at most 10,000 BLURT, and the rest is unexplained", () => {
  const adjustments = adjustmentsAfter([[-25_000_000, 2]]);
  expect([adjustments.laidOnFees(1n), adjustments.unexplained[0].changes]).toEqual([
    -10_000_000n,
    { balance: -5_000_000n },
  ]);
});

test("whatever was seen, the adjustments add up to the last difference, and a day keeps few observations", () => {
  fc.assert(
    fc.property(
      fc.array(fc.tuple(fc.integer({ min: -9, max: 9 }), fc.boolean()), { minLength: 1, maxLength: 60 }),
      (steps) => {
        const checks = steps.flatMap(([balance, agreed]) => Array(agreed ? 2 : 1).fill([balance]));
        const { unexplained, findings } = adjustmentsAfter(checks);
        expect(unexplained.map(({ total }) => total.balance)).toEqual(
          checks.at(-1)[0] ? [BigInt(checks.at(-1)[0])] : [],
        );
        expect(findings.length).toBeLessThanOrEqual(5);
      },
    ),
  );
});
