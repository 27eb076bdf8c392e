import { addChanges, type Changes, differenceFrom, isNothing } from "../ledger/balances.ts";
import { agrees, type Finding, findingAfter, type Observation, restAfter } from "../ledger/findings.ts";
import { balancesIn, GUESSED_FEES, GUESSED_VESTS } from "../ledger/sums.ts";
import type { CheckedAccount } from "../store/adjustments/accounts.ts";
import { type State, stateAt, type Timeline } from "./timeline.ts";

/** What a node reported of one account, beside the states that the account passed through. */
export class ReadAccount {
  readonly states: State[];
  readonly last: Finding | undefined;

  constructor(
    readonly name: string,
    readonly checked: CheckedAccount,
    public reported: Changes,
    private readonly timeline: Timeline,
    private readonly height: number,
  ) {
    this.states = timeline.statesOf(name);
    this.last = checked.adjustments.findings.at(-1);
  }

  /** Whether its figures rest on no finding that is still open to revision. */
  get isSettled(): boolean {
    return this.last ? agrees(this.last) : this.checked.adjustments.opening !== undefined;
  }

  /** What the node has more than this state with all that was found before. */
  restAt(state: State): Changes {
    return restAfter(this.checked.adjustments.subject, this.last?.seen, this.observe(state, state.block, state.block));
  }

  /** The states that give the node's figures. */
  matches(): State[] {
    return this.checked.adjustments.opening ? this.states.filter((state) => isNothing(this.restAt(state))) : [];
  }

  /** What the observation would add to the findings, if none of them were revised. */
  findingOf(seen: Observation): Finding {
    return findingAfter(this.checked.adjustments.subject, this.last?.seen, seen);
  }

  /** Takes the reading to be of this state, and what differs to have differed at the end of `block` too. */
  observe({ sums }: State, block: number, earliest: number): Observation {
    const { opening, lowest } = this.checked.kept.account;
    const difference = differenceFrom(balancesIn(sums, opening), this.reported);
    const balances = balancesIn(stateAt(this.states, this.timeline.endOf(block)).sums, opening);
    addChanges(balances, difference);
    return {
      block,
      earliest,
      provisional: block > this.height,
      balances,
      time: this.timeline.timeOf(block),
      difference,
      guessedVests: sums[GUESSED_VESTS] as bigint,
      guessedFees: sums[GUESSED_FEES] as bigint,
      lowest,
    };
  }
}
