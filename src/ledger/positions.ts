// What an account has under way, in lists that can grow without bound. So each item is kept and loaded by itself.
import { firstWhere } from "./search.ts";

export interface Escrow {
  to: string;
  agent: string;
  amount: bigint;
  /** 0 once the agent has been paid. */
  fee: bigint;
  ratificationDeadline: number;
  expiration: number;
  toApproved: boolean;
  agentApproved: boolean;
  disputed: boolean;
}

/** Delegations are kept by the other account's name, expiring ones by their count, and the rest by their id. */
export interface PositionValues {
  delegations_out: bigint;
  delegations_in: bigint;
  expiring_delegations: { vests: bigint; expiration: number };
  savings_withdrawals: { to: string; amount: bigint; memo: string; complete: number };
  escrows: Escrow;
}

export type PositionList = keyof PositionValues;
export type PositionKey<List = PositionList> = [list: List, account: string, key: string | number];

/** `value` is undefined for one that has been closed. */
export interface Position {
  key: PositionKey;
  value: PositionValues[PositionList] | undefined;
}

/** When an escrow that lacks an approval is refunded. Undefined for any other position. */
export function deadlineOf({ key: [list], value }: Position): number | undefined {
  const escrow = list === "escrows" ? (value as Escrow | undefined) : undefined;
  return escrow && !(escrow.toApproved && escrow.agentApproved) ? escrow.ratificationDeadline : undefined;
}

/** The positions that some blocks need, and what those blocks have done to them. */
export class Positions {
  readonly changed = new Set<Position>();
  private readonly held = new Map<string, Position>();
  /** Latest first. An escrow stays here when it is approved or closed. */
  private readonly deadlines: { time: number; name: string }[] = [];

  constructor(stored: readonly Position[] = []) {
    for (const position of stored) this.hold(position);
  }

  get<List extends PositionList>(...key: PositionKey<List>): PositionValues[List] | undefined {
    return this.held.get(key.join())?.value as PositionValues[List] | undefined;
  }

  set<List extends PositionList>(key: PositionKey<List>, value: PositionValues[List] | undefined): void {
    const position = this.held.get(key.join()) ?? { key, value };
    position.value = value;
    this.hold(position);
    this.changed.add(position);
  }

  /** An escrow whose deadline has passed without both approvals. It is given once. */
  takeExpired(now: number): PositionKey | undefined {
    while ((this.deadlines.at(-1)?.time ?? Number.POSITIVE_INFINITY) <= now) {
      const position = this.held.get(this.deadlines.pop()?.name as string) as Position;
      if ((deadlineOf(position) ?? Number.POSITIVE_INFINITY) <= now) return position.key;
    }
    return undefined;
  }

  private hold(position: Position): void {
    const [name, time] = [position.key.join(), deadlineOf(position)];
    this.held.set(name, position);
    if (time === undefined) return;
    const place = firstWhere(
      this.deadlines,
      (other) => other.time < time || (other.time === time && other.name < name),
    );
    this.deadlines.splice(place, 0, { time, name });
  }
}
