import { MAX_INT32 } from "../../events/event.ts";
import { type BookRoots, type Books, type SignedBooks, signBooks } from "../../proofs/books.ts";
import type { SignedCheckpoint } from "../../proofs/checkpoint.ts";
import type { Queryable, Statement } from "../connection.ts";

export type GenesisRoots = Pick<BookRoots, "genesisDigest" | "genesisRoot">;

interface StatementState {
  genesis: GenesisRoots | null;
  expected: Books | null;
  /** Our own at the expected height. They outlast the statement, so that a difference is not forgotten. */
  reached: BookRoots | null;
  /** The heights of the oldest and the newest statement, or 0. */
  oldest: number;
  newest: number;
}

const json = (sql: Queryable, value: unknown) => sql`${JSON.stringify(value)}::text::jsonb`;

export async function readStatementState(sql: Queryable): Promise<StatementState> {
  const [state] = await sql<[StatementState]>`
    select * from statement_state, (select coalesce(min(height), 0) as oldest, coalesce(max(height), 0) as newest from statements) kept`;
  return state;
}

export function setGenesisRoots(sql: Queryable, roots: GenesisRoots): Statement {
  return sql`update statement_state set genesis = ${json(sql, roots)}`;
}

export function expectBooks(sql: Queryable, books: Books): Statement {
  return sql`update statement_state set expected = ${json(sql, books)}, reached = coalesce(
    (select roots from statements where height = ${books.height}),
    case when (expected ->> 'height')::integer = ${books.height} then reached end)`;
}

export function noteReached(sql: Queryable): Statement {
  return sql`update statement_state set reached = roots from statements where height = (expected ->> 'height')::integer`;
}

export function addStatement(
  sql: Queryable,
  height: number,
  roots: BookRoots,
  bucketRoots: readonly string[],
): Statement {
  return sql`insert into statements values (${height}, ${json(sql, roots)}, decode(${bucketRoots.join("")}, 'hex'))`;
}

export function pruneStatements(sql: Queryable, oldestKept: number): Statement {
  return sql`delete from statements where height < ${oldestKept}`;
}

/** Newest first: those whose checkpoint stands, under the same key. */
export async function readSignedBooks(sql: Queryable): Promise<SignedBooks[]> {
  const rows = await sql<{ signed: SignedBooks }[]>`
    select statements.signed from statements join checkpoints using (height)
    where statements.signed -> 'publicKey' = checkpoints.signed -> 'publicKey' order by height desc`;
  return rows.map(({ signed }) => signed);
}

/** Signs each statement whose checkpoint has been signed since, with the secret key that `keyOf` gives for that signer. */
export async function signStatements(
  sql: Queryable,
  keyOf: (signer: string) => string,
  upTo = MAX_INT32,
): Promise<void> {
  const rows = await sql<{ roots: BookRoots; checkpoint: SignedCheckpoint }[]>`
    select roots, checkpoints.signed as checkpoint from statements join checkpoints using (height)
    where statements.signed -> 'publicKey' is distinct from checkpoints.signed -> 'publicKey' and height <= ${upTo} order by height`;
  for (const { roots, checkpoint } of rows) {
    const signed = signBooks({ ...checkpoint, ...roots }, keyOf(checkpoint.publicKey));
    // A repair may have come between.
    await sql`
      update statements set signed = ${json(sql, signed)} where height = ${checkpoint.height} and roots = ${json(sql, roots)}
        and exists (select from checkpoints where height = ${checkpoint.height} and signed = ${json(sql, checkpoint)})`;
  }
}

/** Goes back to the end of a segment. Balances are kept only as far as a statement is left to go on from. */
export function retreatStatements(sql: Queryable, height: number, segments: number): Statement[] {
  return [
    sql`delete from fact_segments where segment >= ${segments}`,
    sql`delete from stated_balances where height > (select coalesce(max(height), 0) from statements where height <= ${height})`,
    ...(height === 0 ? [sql`delete from genesis_buckets`] : []),
  ];
}

/** The part of that which others may wait for. */
export function finishRetreat(sql: Queryable, height: number): Statement[] {
  return [
    sql`delete from statements where height > ${height}`,
    sql`update statement_state set reached = null where (expected ->> 'height')::integer > ${height}`,
    ...(height === 0 ? [sql`update statement_state set genesis = null`] : []),
  ];
}
