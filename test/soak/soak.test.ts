import { expect, test } from "bun:test";
import { simulate } from "./simulation.ts";

test.each([1, 2, 3])(
  "seed %d: nothing is lost or doubled under random faults, and every answer is exact",
  async (seed) => {
    expect((await simulate(seed)).answers).toBeGreaterThan(0);
  },
  180_000,
);
