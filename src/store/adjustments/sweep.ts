import type { Queryable, Statement } from "../connection.ts";

export interface Sweep {
  /** Rises each time that all checks are forgotten. */
  generation: number;
  /** The name up to which accounts have been checked in turn, and whether one such sweep has come to its end. */
  after: string;
  whole: boolean;
}

export async function readSweep(sql: Queryable): Promise<Sweep> {
  const [sweep] = await sql<[Sweep]>`select generation, swept_to as after, swept_all as whole from check_state`;
  return sweep;
}

/**
 * Commits what a check has found, and the name up to which it has swept, which is "" at the end.
 * If all was forgotten since it read `generation`, it stores nothing and returns false.
 */
export async function commitChecks(
  sql: Queryable,
  generation: number,
  swept: string | undefined,
  writes: Statement[],
): Promise<boolean> {
  const [, current] = await sql.batch([
    sql`begin`,
    sql`
      update check_state set changes = changes + 1, swept_to = coalesce(${swept ?? null}, swept_to), swept_all = swept_all or ${swept === ""}
      where generation = ${generation} returning generation`,
  ]);
  await sql.batch(current.length > 0 ? [...writes, sql`commit`] : [sql`rollback`]);
  return current.length > 0;
}

/** For one transaction. */
export function forgetChecks(sql: Queryable): Statement[] {
  return [
    sql`update check_state set generation = generation + 1, changes = changes + 1, swept_to = '', swept_all = false`,
    sql`delete from account_checks`,
  ];
}
