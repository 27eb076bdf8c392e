import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { fromUnits, VESTS } from "../../src/events/amounts.ts";
import { NumericSum } from "../../src/store/numeric-sum.ts";
import { CopyBuffer } from "../../src/store/write/copy-buffer.ts";

test("long addition agrees with BigInt, carries and 24-digit amounts included", async () => {
  const units = fc.oneof(
    fc.bigInt({ min: 0n, max: 10n ** 30n - 1n }),
    fc.nat(30).map((digits) => 10n ** BigInt(digits) - 1n),
  );
  const sum = new NumericSum(VESTS);
  await fc.assert(
    fc.property(fc.array(units, { minLength: 1, maxLength: 50 }), (amounts) => {
      for (const amount of amounts) {
        const copy = new CopyBuffer();
        copy.numeric(fromUnits(amount, VESTS));
        sum.add(new DataView(copy.copy().buffer), 0);
      }
      expect(sum.take().replace(/^0+(?=\d)/, "")).toBe(
        fromUnits(
          amounts.reduce((a, b) => a + b),
          VESTS,
        ),
      );
    }),
  );
});
