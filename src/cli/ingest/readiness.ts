import type { Settings } from "../../config/schema.ts";
import { countBlocks, gapsIn } from "../../events/ranges.ts";
import { compareWithExpected } from "../../projections/statement/statement.ts";
import { PassingError } from "../../runtime/errors.ts";
import { pause, unlessAborted } from "../../runtime/waiting.ts";
import type { DatabaseAddress, Queryable } from "../../store/connection.ts";
import { readCoverage } from "../../store/coverage.ts";
import { classify } from "../../store/faults.ts";
import { LEDGER, ledgerHeight } from "../../store/ledger/state.ts";
import { readProgress } from "../../store/projections.ts";
import { readSealSettings } from "../../store/seal/checkpoints.ts";
import { readSignedBooks } from "../../store/seal/statements.ts";
import { Session } from "../../store/session.ts";
import type { Context } from "../context.ts";
import { type Stage, StagesDisplay } from "../stages-display.ts";

const LOOK_EVERY_MS = 250;

export interface Goal {
  /** The highest block that the nodes or the peers are known to have. */
  block: number;
  /** Whether they have all been heard, so that it is final but for new blocks. */
  known: boolean;
}

/** Shows how far history, seal and ledger are, until all have arrived. Then it logs "ready", and returns. */
export async function reportReadiness(context: Context, address: DatabaseAddress, goalNow: () => Goal): Promise<void> {
  const { settings, log, signal } = context;
  await using session = new Session(address, settings.INDEXER_DATABASE_TIMEOUT_MS);
  using display = new StagesDisplay(log);
  // Fixed once history is whole, so that new blocks cannot keep the rest from ever arriving.
  let fixed: number | undefined;
  while (!signal.aborted) {
    const goal = goalNow();
    const looking = session.run((sql) => readStages(sql, settings, goal.block, fixed));
    const found = await unlessAborted(looking, signal).catch((error) => {
      // The writers report a database that is down.
      if (!signal.aborted && !(classify(error) instanceof PassingError)) throw classify(error);
    });
    if (found) {
      const { stages, last, whole, awaitsBackfill } = found;
      fixed = goal.known && whole ? last : undefined;
      const arrived = fixed !== undefined && stages.every(({ done, total }) => done >= total);
      if (arrived) {
        display.close();
        return log.info({ block: last, seconds: Math.round(process.uptime()) }, "ready");
      }
      if (awaitsBackfill) display.close();
      else if (last > 0) display.show(stages);
    }
    await pause(found?.awaitsBackfill ? settings.INDEXER_POLL_INTERVAL_MS : LOOK_EVERY_MS, signal);
  }
}

async function readStages(sql: Queryable, settings: Settings, goal: number, fixed: number | undefined) {
  const { runs, reversible } = await readCoverage(sql);
  const highest = Math.max(goal, runs.at(-1)?.last ?? 0);
  const last = fixed ?? Math.min(highest, (reversible[0]?.number ?? Number.POSITIVE_INFINITY) - 1);
  const missing = gapsIn({ first: 1, last }, runs);
  const stages: Stage[] = [{ name: "history", done: last - countBlocks(missing), total: last }];
  const { segmentBlocks } = await readSealSettings(sql);
  const sealable = last - (last % segmentBlocks);
  if (settings.PROOF_SEALING) stages.push({ name: "seal", done: await sealedHeight(sql), total: sealable });
  if (settings.LEDGER_ENABLED) {
    const signed = settings.PROOF_SEALING ? ((await readSignedBooks(sql))[0]?.height ?? 0) : sealable;
    const isAgreed = !settings.CATCHUP_PEER_URLS || (await compareWithExpected(sql))?.level !== "error";
    // Its last block counts only once the books are signed too, and are the peers'.
    const done = Math.min(await ledgerHeight(sql), signed >= sealable && isAgreed ? last : last - 1);
    stages.push({ name: LEDGER, done, total: last });
  }
  const awaitsBackfill = missing.length > 0 && missing.every((gap) => gap.last < settings.INDEXER_START_BLOCK);
  return { stages, last, whole: last > 0 && missing.length === 0, awaitsBackfill };
}

/** A seal that waits to be rewound counts from where it will be. */
async function sealedHeight(sql: Queryable): Promise<number> {
  const { height, rewindTo } = await readProgress(sql, "seal");
  return Math.min(height, rewindTo ?? height);
}
