import { expect, test } from "bun:test";
import {
  changeWeight,
  enrolVoter,
  firstSchedule,
  nextRoundRates,
  setProxy,
  vote,
  witnessOf,
} from "../../src/ledger/schedule.ts";
import { pick, seededRandom } from "../../src/simulator/random.ts";
import { fromJson, toJson } from "../../src/store/ledger/packing.ts";

/** A hash of every round's rates and clock. With `stores`, the schedule is written and read back now and then. */
function race(seed, stores) {
  const random = seededRandom(seed);
  const names = Array.from({ length: 40 }, (_, place) => `w${place}`);
  let [schedule, rounds] = [firstSchedule(), ""];
  for (const [place, name] of names.entries()) {
    Object.assign(witnessOf(schedule, name), { flat: place, perKilobyte: (7 * place) % 40 });
    enrolVoter(schedule, name, BigInt(Math.floor(1e13 * random())));
  }
  for (let step = 0; step < 20_000; step++) {
    const [roll, one, other] = [random(), pick(random, names), pick(random, names)];
    if (roll < 0.05) vote(schedule, one, other, !schedule.voters.get(one).votes.includes(other));
    else if (roll < 0.052) setProxy(schedule, one, one < other ? other : "");
    else if (roll < 0.056) witnessOf(schedule, one).signing = random() < 0.7;
    else if (roll < 0.9) changeWeight(schedule, one, BigInt(Math.floor(1e17 ** random())));
    else rounds += `${Object.values(nextRoundRates(schedule))} ${schedule.clock} `;
    if (stores && step % 97 === 0) schedule = fromJson(toJson(schedule));
  }
  return Bun.SHA256.hash(rounds, "hex").slice(0, 16);
}

// Signed books depend on them. They come from a schedule that counts each vote at once, as blurtd's does.
test.each([
  [1, "acca45c3d834f966"],
  [2, "c9e94b0732a8d002"],
])("seed %d gives the rounds that it always has, also across restarts", (seed, hash) => {
  expect([race(seed, false), race(seed, true)]).toEqual([hash, hash]);
});
