import { RULES_VERSION } from "../../ledger/state.ts";
import { type BookRoots, type Books, whatDiffers, whyIncomparable } from "../../proofs/books.ts";
import { FatalError } from "../../runtime/errors.ts";
import { STATEMENT } from "../../store/projections.ts";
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

/** Throws if the ledger has missed the books that a catch-up was given. Returns a warning if they cannot be compared. */
export function requireReached(expected: Books, own: BookRoots): string | undefined {
  const reason = whyIncomparable(own, expected);
  if (reason) return `the ledger cannot be compared with the peers' signed books: ${reason}`;
  const difference = whatDiffers(own, expected);
  if (!difference) return undefined;
  throw new FatalError(
    `the ledger does not reach the peers' signed books at block ${expected.height}: ${difference}; \`audit --all\` compares the blocks stored here with a node`,
  );
}
