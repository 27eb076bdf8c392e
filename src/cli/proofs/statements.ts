import { Runner } from "../../projections/runner.ts";
import { statementProjection } from "../../projections/statement/statement.ts";
import { pause } from "../../runtime/waiting.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import type { Context } from "../context.ts";
import { keepGoing } from "../keep-going.ts";
import { sealingOptions, signDueStatements } from "./seal.ts";

const MOST_POLL_MS = 1000;

/** Hashes the books and signs them, until the signal aborts. It never throws. */
export async function followStatements(context: Context, address: DatabaseAddress): Promise<void> {
  const { settings, log, signal } = context;
  const options = sealingOptions(settings);
  const pollMs = Math.min(settings.INDEXER_POLL_INTERVAL_MS, MOST_POLL_MS);
  await Promise.all([
    keepGoing(context, "the hashing of the books has stopped", async () => {
      await using runner = new Runner(address, settings.INDEXER_DATABASE_TIMEOUT_MS, log, signal);
      await runner.follow(statementProjection(options), pollMs);
    }),
    keepGoing(context, "the signing of the books has stopped", async () => {
      // The tail reports a database that is down.
      const silent = log.child({}, { level: "silent" });
      await using runner = new Runner(address, settings.INDEXER_DATABASE_TIMEOUT_MS, silent, signal);
      let said: string | undefined;
      for (; !signal.aborted; await pause(pollMs, signal)) {
        const outcome = await signDueStatements(runner, settings, settings.PROOF_SEALING);
        if (outcome && outcome.words !== said) log[outcome.level](outcome.words);
        said = outcome?.words;
      }
    }),
  ]);
}
