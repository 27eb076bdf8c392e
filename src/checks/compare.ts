// What one reading says of one account.
import { isDeepStrictEqual } from "node:util";
import { type Changes, differenceFrom, isNothing, plus } from "../ledger/balances.ts";
import { agrees, type Finding, type Observation, revise } from "../ledger/findings.ts";
import type { ReadAccount } from "./account.ts";
import { type State, stateAt, type Timeline } from "./timeline.ts";

const PENDING_BLOCKS = 2;
const MOST_PENDING = 8;

/** How much of a difference is left to explain, from nothing upwards. */
export const RANKS = { agrees: 0, estimateError: 1, laid: 2, unexplained: 3 } as const;

/** One way to read the node's figures, and the account's findings if it is the right one. */
export interface Candidate {
  seen: Observation;
  findings: Finding[];
  rank: number;
}

/** The best ways, all of one rank, the likeliest first. None if the reading says nothing of this account. */
export function candidatesOf(account: ReadAccount, timeline: Timeline, likely: readonly number[]): Candidate[] {
  const { subject, findings: earlier } = account.checked.adjustments;
  const ends = likely.map((point) => timeline.endedAt(point));
  const [earliest, latest] = [ends.reduce((a, b) => Math.min(a, b)), ends.reduce((a, b) => Math.max(a, b))];
  const around = [timeline.endOf(earliest - PENDING_BLOCKS - 1), timeline.endOf(latest + PENDING_BLOCKS + 1)] as const;
  const isAtRest = stateAt(account.states, around[0]) === stateAt(account.states, around[1]);
  const sure = isAtRest || latest === earliest;

  function candidateAt(state: State, ended: number): Candidate {
    const since = Math.min(ended, Math.max(earliest, state.block));
    let seen = account.observe(state, ended, since);
    const added = account.findingOf(seen);
    // What differs may have come with the pending transaction.
    if (!agrees(added) && state.block > ended) seen = account.observe(state, state.block, since);
    const findings = revise(subject, earlier, seen, sure);
    const own = findings.at(-1)?.seen === seen ? rankOf(findings.at(-1) as Finding) : RANKS.agrees;
    const unrevised = account.last?.seen.provisional ? own : rankOf(added);
    return { seen, findings, rank: Math.min(own, unrevised) };
  }

  const ended = new Map<State, number>();
  for (const point of likely) ended.getOrInsert(stateAt(account.states, point), timeline.endedAt(point));
  // Transactions may be pending even where `null` does not show it.
  for (const state of account.states)
    if (state.byTransaction && state.block > earliest && state.block <= latest + 1)
      ended.getOrInsert(state, state.block - 1);
  const candidates = [...ended].map(([state, block]) => candidateAt(state, block));
  const best = Math.min(...candidates.map(({ rank }) => rank));
  if (best === RANKS.agrees || !account.checked.adjustments.opening)
    return candidates.filter(({ rank }) => rank === best);

  const block = ends[0] as number;
  const base = stateAt(account.states, timeline.endOf(block));
  const rest = account.restAt(base);
  if (!isNothing(rest) && isSumOfSome(rest, mayBePending(account.states, block, timeline.last))) {
    account.reported = plus(account.reported, rest, -1n);
    return [candidateAt(base, block)];
  }
  // Its figures are those of another block than the other accounts' are.
  if (account.isSettled && account.matches().length > 0) return [];
  return candidates.filter(({ rank }) => rank === best);
}

function rankOf({ opening, fees, vests, unexplained }: Finding): number {
  if (!isNothing(unexplained)) return RANKS.unexplained;
  return opening || fees !== 0n ? RANKS.laid : vests !== 0n ? RANKS.estimateError : RANKS.agrees;
}

/** What the next blocks took in; or, where no block follows, what the account did in each of the last two. */
function mayBePending(states: readonly State[], block: number, last: number): Changes[] {
  const sentIn = (first: number, final = first): Changes[] =>
    states.flatMap((state) =>
      state.byTransaction && state.block >= first && state.block <= final
        ? differenceFrom({}, state.byTransaction)
        : [],
    );
  if (block < last) return sentIn(block + 1, block + PENDING_BLOCKS).slice(0, MOST_PENDING);
  const before = sentIn(block - 1);
  return sentIn(block)
    .filter((changes) => before.some((other) => isDeepStrictEqual(other, changes)))
    .slice(0, MOST_PENDING);
}

/** A node need not have had the transactions in the order that a block gave them. */
function isSumOfSome(sum: Changes, [first, ...others]: readonly Changes[]): boolean {
  return (
    isNothing(sum) || (first !== undefined && (isSumOfSome(plus(sum, first, -1n), others) || isSumOfSome(sum, others)))
  );
}
