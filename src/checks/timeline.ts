// Every state that an account passed through in the recent blocks, between transactions too.
import { type Changes, plus } from "../ledger/balances.ts";
import { addToSums, type Sums } from "../ledger/sums.ts";
import type { Recent } from "../store/adjustments/recent.ts";

/** The end of a transaction or of a block. */
export interface Point {
  /** The last block that has ended by then. */
  ended: number;
  endsBlock: boolean;
}

export interface State {
  /** The first and the last point at which it held. */
  from: number;
  to: number;
  /** The block that brought it about. */
  block: number;
  sums: Sums;
  /** What the transaction did that brought it about, if one did. */
  byTransaction?: Changes;
}

export class Timeline {
  readonly points: Point[];
  readonly first: number;
  readonly last: number;
  private readonly places = new Map<string | number, number>();

  constructor(private readonly recent: Recent) {
    this.first = (recent.blocks[0]?.number as number) - 1;
    this.last = this.first + recent.blocks.length;
    this.points = [{ ended: this.first, endsBlock: true }];
    this.places.set(this.first, 0);
    for (const { number, transactionIds } of recent.blocks) {
      for (const id of transactionIds)
        this.places.set(id, this.points.push({ ended: number - 1, endsBlock: false }) - 1);
      this.places.set(number, this.points.push({ ended: number, endsBlock: true }) - 1);
    }
  }

  /** The point at which a block ends. One outside the timeline counts as its nearest. */
  endOf(block: number): number {
    return this.places.get(Math.max(this.first, Math.min(block, this.last))) as number;
  }

  endedAt(point: number): number {
    return (this.points[point] as Point).ended;
  }

  timeOf(block: number): number {
    return this.recent.blocks[Math.max(0, block - this.first - 1)]?.time as number;
  }

  statesOf(name: string): State[] {
    const { sums, entries } = this.recent.accounts.get(name) as NonNullable<ReturnType<Recent["accounts"]["get"]>>;
    const end = this.points.length - 1;
    let state: State = { from: 0, to: end, block: this.first, sums };
    const states = [state];
    for (const entry of entries) {
      const from = this.places.get(entry.trxId ?? entry.number) ?? this.endOf(entry.number);
      if (from > state.from) {
        state.to = from - 1;
        state = { from, to: end, block: entry.number, sums: [...state.sums] };
        states.push(state);
      }
      addToSums(state.sums, entry, 0n);
      if (entry.trxId) state.byTransaction = plus(entry.changes, state.byTransaction);
    }
    return states;
  }
}

export function stateAt(states: readonly State[], point: number): State {
  return states.find(({ to }) => to >= point) as State;
}
