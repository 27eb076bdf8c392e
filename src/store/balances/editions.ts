// Each refresh of the balances makes an edition. A block can have several, since a check changes balances too.
import type { Queryable } from "../connection.ts";

const PER_BLOCK = 2 ** 20;
/** An hour. */
export const EARLIER_BLOCKS = 1200;

/** Those whose balances are kept. */
export interface Editions {
  oldest: number;
  newest: number;
}

export function blockOfEdition(edition: number): number {
  return Math.floor(edition / PER_BLOCK);
}

/** After a refresh at this block. One that reads all accounts anew keeps no earlier edition. */
export function editionsAfter(before: Editions | undefined, block: number, isWhole: boolean): Editions {
  const newest = before && blockOfEdition(before.newest) === block ? before.newest + 1 : block * PER_BLOCK;
  return {
    newest,
    oldest: isWhole || !before ? newest : Math.max(before.oldest, (block - EARLIER_BLOCKS) * PER_BLOCK),
  };
}

/** They are not valid while the balances have yet to follow a rebuild. */
export async function readEditions(sql: Queryable): Promise<(Editions & { isValid: boolean }) | undefined> {
  const [editions] = await sql<(Editions & { isValid: boolean })[]>`
    select oldest_edition::float8 as oldest, edition::float8 as newest, exists (select from valid_balances_state) as "isValid" from balances_state`;
  return editions;
}
