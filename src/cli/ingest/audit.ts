import { requireNodeUrls } from "../../config/settings.ts";
import { countBlocks, formatRanges, gapsIn } from "../../events/ranges.ts";
import { Audit } from "../../ingest/audit/audit.ts";
import { piecesOf } from "../../ingest/audit/sample.ts";
import { prepareStore } from "../../ingest/prepare.ts";
import { NodeTrust } from "../../ingest/trust.ts";
import { BlockSource } from "../../node/pool/block-source.ts";
import { FatalError } from "../../runtime/errors.ts";
import { unlessAborted } from "../../runtime/waiting.ts";
import type { Queryable } from "../../store/connection.ts";
import { readCoverage } from "../../store/coverage.ts";
import { Session } from "../../store/session.ts";
import { BlockWriter } from "../../store/write/writer.ts";
import type { Context } from "../context.ts";
import { asFatal, openDatabase } from "../database.ts";
import { openIngestion } from "./ingestion.ts";

const DEFAULT_SAMPLE = 10_000;

export interface AuditFlags {
  from?: number;
  to?: number;
  sample?: number;
  all?: boolean;
  sums: boolean;
  repair?: boolean;
}

export async function auditCommand(context: Context, flags: AuditFlags): Promise<void> {
  const { settings, log, signal } = context;
  const urls = requireNodeUrls(settings);
  await using database = await openDatabase(context, ["writer"], { mustExist: true });
  await using ingestion = openIngestion(context, database.writer, {
    urls,
    timeoutMs: settings.BACKFILL_RPC_TIMEOUT_MS,
    maxBatch: settings.BACKFILL_BATCH_SIZE,
  });
  // No deadline: adding up all of a large database takes minutes.
  await using session = new Session(database.writer, 0);
  const query = <T>(work: (sql: Queryable) => Promise<T>): Promise<T> =>
    unlessAborted(session.run(work).catch(asFatal), signal);

  const { runs, reversible, doubted, distrusted } = await query(readCoverage);
  const wanted = {
    first: flags.from ?? 1,
    last: flags.to ?? Math.max(runs.at(-1)?.last ?? 0, doubted.at(-1)?.last ?? 0),
  };
  const absent = gapsIn(wanted, runs);
  const stored = gapsIn(wanted, [...absent, ...reversible.map(({ number }) => ({ first: number, last: number }))]);
  if (stored.length === 0)
    throw new FatalError(`no irreversible block from ${wanted.first} to ${wanted.last} is stored`);
  if (absent.length > 0) log.warn(`blocks ${formatRanges(absent)} are not stored; a backfill loads them`);

  const giveUpMs = settings.BACKFILL_GIVE_UP_MS;
  const chainId = await prepareStore(ingestion, (waitedMs) => {
    if (waitedMs > giveUpMs) throw new FatalError("no node answers, so nothing was compared");
  });
  const writer = new BlockWriter(ingestion.session, chainId);
  const nodes = ingestion.nodes.filter((node) => !distrusted.includes(node.endpoint.name));
  if (nodes.length === 0)
    throw new FatalError(
      "the node was once caught dropping or altering operations, so it cannot judge the store: give another",
    );
  const source = new BlockSource(nodes, chainId, giveUpMs, signal);
  const replace: BlockWriter["replace"] = (blocks) => ingestion.retry.run(() => writer.replace(blocks));
  const audit = new Audit({ query, source, log, replace }, flags.repair ?? false);
  const whole = flags.all || flags.from !== undefined || flags.to !== undefined;
  if (flags.sums) await audit.checkDerivedTables();
  await audit.checkBlocks(piecesOf(stored, flags.sample ?? (whole ? undefined : DEFAULT_SAMPLE)));
  let sampled = audit.found.checked_blocks < countBlocks(stored);
  if (sampled && audit.found.wrong_blocks > 0 && flags.repair && flags.sample === undefined) {
    log.warn("the sample differs from the node, so every block is checked");
    audit.found.checked_blocks = 0;
    await audit.checkBlocks(piecesOf(stored));
    sampled = false;
  }

  const { wrong_blocks, wrong_sums } = audit.found;
  const caught = nodes.filter((node) => node.distrusted);
  if (caught[0] && audit.found.checked_blocks < countBlocks(runs) - reversible.length) {
    // Its faults have got into the store, so all else that it supplied is loaded again too.
    const trust = new NodeTrust(ingestion);
    if (flags.repair && wrong_blocks > 0) for (const node of caught) await trust.record(node);
    throw new FatalError(
      `node ${caught[0].endpoint.name} drops or alters operations, so blocks that were not checked may be wrong too: ` +
        "run a backfill, and then audit --all --repair, on another node",
    );
  }
  if (wrong_blocks + wrong_sums === 0) return log.info(audit.found, "the audit found no difference");
  if (sampled && wrong_blocks > 0) {
    const found = `${wrong_blocks} blocks of the sample ${flags.repair ? "were repaired" : "differ"}`;
    throw new FatalError(`${found}, so others are probably wrong too; --all --repair mends every one`);
  }
  if (flags.repair) return log.info(audit.found, "the audit repaired what differed");
  throw new FatalError(`${wrong_blocks} blocks and ${wrong_sums} derived rows differ; --repair mends them`);
}
