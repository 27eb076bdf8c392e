import type { OpType, Role } from "./operations.ts";

export type Direction = "in" | "out";

const DIRECTIONS: Partial<Record<Role, Direction>> = {
  sender: "out",
  delegator: "out",
  receiver: "in",
  delegatee: "in",
  author: "in",
  curator: "in",
  beneficiary: "in",
};

/** But for interest, an owner's events move funds between the account's own balances, and so have none. */
export function directionOf(type: OpType, role: Role): Direction | undefined {
  return type === "interest" ? "in" : DIRECTIONS[role];
}
