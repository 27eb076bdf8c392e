import { findAgreement } from "../../client/agreement.ts";
import { Operator } from "../../client/operator.ts";
import type { Settings } from "../../config/schema.ts";
import { gapsIn } from "../../events/ranges.ts";
import { describeSizes } from "../../ingest/audit/peer.ts";
import type { BackfillProgress } from "../../ingest/backfill/backfill.ts";
import { SegmentDownload } from "../../ingest/catchup/download.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import { bindChain, readCoverage } from "../../store/coverage.ts";
import { migrate } from "../../store/migrate.ts";
import { DatabaseRetry } from "../../store/retry.ts";
import { adoptSegmentBlocks } from "../../store/seal/checkpoints.ts";
import { Session } from "../../store/session.ts";
import { BlockWriter } from "../../store/write/writer.ts";
import type { Context } from "../context.ts";
import { openDatabase } from "../database.ts";
import { ProgressDisplay } from "../progress.ts";
import { peerTransport } from "../proofs/peers.ts";
import { sealingOptions } from "../proofs/seal.ts";
import { requireTrust } from "../proofs/trust.ts";

export async function catchupCommand(context: Context): Promise<void> {
  requirePeers(context.settings);
  await using database = await openDatabase(context, ["writer"]);
  const display = new ProgressDisplay(context.log, "catch-up");
  await runCatchup(context, database.writer, (progress) => display.show(progress)).finally(() => display.close());
}

function requirePeers(settings: Settings) {
  const trust = requireTrust(settings);
  if (!settings.CATCHUP_PEER_URLS)
    throw new FatalError("CATCHUP_PEER_URLS is not set: give it the URL of each peer's API");
  return { trust, urls: settings.CATCHUP_PEER_URLS };
}

export async function runCatchup(
  context: Context,
  address: DatabaseAddress,
  onProgress: (progress: BackfillProgress) => void,
): Promise<void> {
  const { settings, log, signal } = context;
  const { trust, urls } = requirePeers(settings);
  const transport = peerTransport(settings.BACKFILL_RPC_TIMEOUT_MS);
  const peers = urls.map((url) => new Operator(url, transport));
  const { checkpoint, signers, stale, notes } = await findAgreement(peers, trust).catch((error) => {
    throw new FatalError(messageOf(error));
  });
  for (const note of notes) log.warn(note);
  if (stale) log.warn(`the checkpoint is stale: it is of ${checkpoint.time}`);
  log.info({ height: checkpoint.height, chain: checkpoint.chainId, signers }, "checkpoint verified");

  await using session = new Session(address, settings.INDEXER_DATABASE_TIMEOUT_MS);
  const retry = new DatabaseRetry(log, signal);
  await retry.run(() => migrate(address, settings.INDEXER_DATABASE_TIMEOUT_MS, context));
  const chainId = await retry.run(() => session.run((sql) => bindChain(sql, checkpoint.chainId)));
  if (chainId !== checkpoint.chainId)
    throw new FatalError(
      `the database holds chain ${chainId}, but the checkpoint is of another chain, ${checkpoint.chainId}`,
    );

  const theirs = checkpoint.segmentBlocks;
  const ours =
    sealingOptions(settings).segmentBlocks ??
    (await retry.run(() => session.run((sql) => adoptSegmentBlocks(sql, theirs))));
  if (ours !== theirs) log.warn(`the roots here will not be the peers': ${describeSizes(ours, theirs)}`);

  const writer = new BlockWriter(session, chainId);
  const download = new SegmentDownload(peers, checkpoint, settings.BACKFILL_GIVE_UP_MS, log, signal);
  const range = { first: 1, last: checkpoint.height };
  const missingNow = async () => gapsIn(range, (await retry.run(() => session.run(readCoverage))).runs);
  const stored = { blocks: 0, events: 0 };
  for (let missing = await missingNow(); missing[0]; ) {
    onProgress({ range, missing, ...stored });
    for await (const blocks of download.blocksOf(missing[0])) {
      const written = await retry.run(() => writer.write(blocks));
      stored.blocks += written.blocks;
      stored.events += written.events;
      missing = await missingNow();
      onProgress({ range, missing, ...stored });
    }
  }
  log.info({ ...stored, height: checkpoint.height }, "catch-up complete; the indexer goes on from here");
}
