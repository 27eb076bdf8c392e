// A reading does not say which block it is of, but its own figures do. A witness's VESTS rise with each block that it
// makes, the treasury is funded in every block, and `null` holds the fees of the transactions that are pending.
import { errorOf } from "../ledger/findings.ts";
import { NULL_ACCOUNT } from "../ledger/state.ts";
import { GUESSED_VESTS } from "../ledger/sums.ts";
import type { ReadAccount } from "./account.ts";
import type { Point, State, Timeline } from "./timeline.ts";

const LEAST_WITNESSES = 3;

/** The points that most of the accounts agree with, the likeliest first. With no evidence, that is all of them. */
export function likelyPoints(timeline: Timeline, accounts: readonly ReadAccount[], head: number): number[] {
  const { points } = timeline;
  const votes = points.map(() => 0);
  const telling = accounts.filter((account) => account.isSettled && account.states.length > 1);
  for (const account of telling) {
    const matches = account.matches();
    for (const { from, to } of matches) for (let point = from; point <= to; point++) (votes[point] as number)++;
    // Fees under unknown rules match no state, but still show that something is pending.
    if (account.name === NULL_ACCOUNT && matches.length === 0 && account.reported.balance)
      for (const [point, { endsBlock }] of points.entries()) if (!endsBlock) (votes[point] as number)++;
  }
  const most = votes.reduce((a, b) => Math.max(a, b));
  const distance = (point: number): number =>
    2 * Math.abs(timeline.endedAt(point) - head) + ((points[point] as Point).endsBlock ? 0 : 1);
  return [...votes.keys()].filter((point) => votes[point] === most).sort((a, b) => distance(a) - distance(b) || b - a);
}

/** Whether the reading is from before the timeline: most witnesses have fewer VESTS than they had at its start. */
export function isTooOld(witnesses: readonly ReadAccount[]): boolean {
  const known = witnesses.filter(({ checked }) => checked.adjustments.opening);
  const behind = known.filter((account) => {
    const start = account.states[0] as State;
    const guessed = (start.sums[GUESSED_VESTS] as bigint) - (account.last?.seen.guessedVests ?? 0n);
    return account.matches().length === 0 && (account.restAt(start).vesting_shares ?? 0n) < -errorOf(guessed);
  });
  return behind.length >= Math.max(LEAST_WITNESSES, known.length / 2);
}
