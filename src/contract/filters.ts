import type { Direction } from "../events/direction.ts";
import { invalid } from "./errors.ts";

export type { Direction };

/** What narrows a page of history or of the ledger, as a caller sent it. Null means absent. */
export interface FilterRequest {
  direction?: string | null;
  memo?: string | null;
}

export interface Filters {
  direction?: Direction;
  memo?: string;
}

export const FILTER_FIELDS: readonly (keyof FilterRequest)[] = ["direction", "memo"];

export function parseFilters({ direction, memo }: FilterRequest): Filters {
  if (direction != null && direction !== "in" && direction !== "out")
    throw invalid("direction", 'expected "in" or "out"');
  if (memo != null && typeof memo !== "string") throw invalid("memo", "expected text");
  if (memo === "") throw invalid("memo", "it is empty; leave it out to get every memo");
  return { direction: direction ?? undefined, memo: memo ?? undefined };
}
