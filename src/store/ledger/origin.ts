import { forgetChecks } from "../adjustments/sweep.ts";
import type { Queryable } from "../connection.ts";
import { commitStep, type Progress, withdrawStatements } from "../projections.ts";
import type { Session } from "../session.ts";
import { type Origin, rewindLedger, storeLedgerState, unbuilt } from "./state.ts";

/**
 * Starts the ledger again from the genesis that `write` stores, unless it has moved since `progress`.
 * What checks found includes the errors of the figures that are replaced, so it goes too.
 */
export function replaceOrigin(
  session: Session,
  progress: Progress,
  write: (sql: Queryable, onProgress: () => void) => Promise<Origin>,
): Promise<boolean> {
  return session.run((sql, extendDeadline) =>
    commitStep(sql, progress, {
      write: async () =>
        sql.batch([storeLedgerState(sql, unbuilt(await write(sql, extendDeadline))), ...forgetChecks(sql)]),
      finish: () => [rewindLedger(sql), ...withdrawStatements(sql)],
    }),
  );
}
