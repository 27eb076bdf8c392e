import { RULES_VERSION } from "../../ledger/state.ts";
import { whatDiffers, whyIncomparable } from "../../proofs/books.ts";
import type { Queryable } from "../../store/connection.ts";
import { STATEMENT } from "../../store/projections.ts";
import { readSealSettings } from "../../store/seal/checkpoints.ts";
import { readStatementState } from "../../store/seal/statements.ts";
import type { Projection } from "../projection.ts";

export interface StatementOptions {
  keptCheckpoints: number;
}

export function statementProjection(options: StatementOptions): Projection<StatementOptions> {
  return {
    name: STATEMENT,
    version: RULES_VERSION,
    worker: new URL("worker.ts", import.meta.url),
    options,
    leastBlocks: 1,
    messages: { busy: "hashing the books", done: "the books are hashed" },
  };
}

/** How the ledger stands to the books that a catch-up was given. Undefined if there are none, or it has yet to get there. */
export async function compareWithExpected(
  sql: Queryable,
): Promise<{ level: "info" | "warn" | "error"; words: string } | undefined> {
  const { expected, reached, newest } = await readStatementState(sql);
  if (!expected) return undefined;
  const { segmentBlocks } = await readSealSettings(sql);
  const uncompared = (reason: string) =>
    ({ level: "warn", words: `the ledger is not compared with the peers' signed books: ${reason}` }) as const;
  if (segmentBlocks !== expected.segmentBlocks) return uncompared("the segments have another size here");
  if (!reached) return newest > expected.height ? uncompared("they are older than those kept here") : undefined;
  const reason = whyIncomparable(reached, expected);
  if (reason) return uncompared(reason);
  const difference = whatDiffers(reached, expected);
  if (!difference) return { level: "info", words: "the ledger has reached the signed books" };
  const advice = "`audit --all` compares the blocks stored here with a node";
  const words = `the ledger does not reach the peers' signed books at block ${expected.height}: ${difference}; ${advice}`;
  return { level: "error", words };
}
