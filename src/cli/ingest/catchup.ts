import { findAgreedBooks, findAgreement } from "../../client/agreement.ts";
import type { Settings } from "../../config/schema.ts";
import { describeSizes } from "../../ingest/audit/peer.ts";
import type { BackfillProgress } from "../../ingest/backfill/backfill.ts";
import { CatchupLoad } from "../../ingest/catchup/load.ts";
import type { Source } from "../../ingest/catchup/source.ts";
import { Suppliers } from "../../ingest/catchup/suppliers.ts";
import type { Books } from "../../proofs/books.ts";
import type { Checkpoint } from "../../proofs/checkpoint.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import { bindChain } from "../../store/coverage.ts";
import { migrate } from "../../store/migrate.ts";
import { DatabaseRetry } from "../../store/retry.ts";
import { adoptSegmentBlocks } from "../../store/seal/checkpoints.ts";
import { expectBooks } from "../../store/seal/statements.ts";
import { Session } from "../../store/session.ts";
import type { Context } from "../context.ts";
import { openDatabase } from "../database.ts";
import { reachBooks } from "../ledger/reach-books.ts";
import { ProgressDisplay } from "../progress.ts";
import { sealingOptions } from "../proofs/seal.ts";
import { openSource } from "../proofs/sources.ts";
import { requireTrust } from "../proofs/trust.ts";

const EVENTS_ALONE = "only events are loaded, and the ledger will need a node";

interface Offer {
  sources: Source[];
  checkpoint: Checkpoint;
  /** Absent where too few sign them, as release 0.2.0 does not. */
  books: Books | undefined;
}

interface Manner {
  onProgress(progress: BackfillProgress): void;
  /** Does other work while the blocks are loaded. */
  beside(loading: Promise<void>, books: Books | undefined): Promise<void>;
  newestFirst?: boolean;
}

export async function catchupCommand(context: Context): Promise<void> {
  const offer = await findOffer(context);
  await using database = await openDatabase(context, ["writer"]);
  const display = new ProgressDisplay(context.log, "catch-up");
  await load(context, database.writer, offer, {
    onProgress: (progress) => display.show(progress),
    beside: (loading, books) => (books ? reachBooks(context, database.writer, books, loading) : loading),
  }).finally(() => display.close());
}

/** For a process that seals, books and serves by itself. */
export async function runCatchup(
  context: Context,
  address: DatabaseAddress,
  onProgress: Manner["onProgress"],
): Promise<void> {
  const newestFirst = !context.settings.BLURT_RPC_URL;
  await load(context, address, await findOffer(context), { onProgress, newestFirst, beside: (loading) => loading });
}

async function findOffer(context: Context): Promise<Offer> {
  const { settings, log } = context;
  const trust = requireTrust(settings);
  const sources = await Promise.all(
    requirePeers(settings).map((url) => openSource(url, settings.BACKFILL_RPC_TIMEOUT_MS)),
  );
  const booked = settings.LEDGER_ENABLED
    ? await findAgreedBooks(sources, trust).catch((error: Error) => error)
    : undefined;
  // After the books, so that it is no older than they are.
  const { checkpoint, signers, stale, notes } = await findAgreement(sources, trust).catch((error) => {
    throw new FatalError(messageOf(error));
  });
  for (const note of notes) log.warn(note);
  // An archive is expected to be old.
  if (stale && !sources.every(({ isArchive }) => isArchive))
    log.warn(`the checkpoint is stale: it is of ${checkpoint.time}`);
  log.info(
    { height: checkpoint.height, time: checkpoint.time, chain: checkpoint.chainId, signers },
    "checkpoint verified",
  );
  if (booked instanceof Error) log.warn(`${EVENTS_ALONE}: ${booked.message}`);
  return { sources, checkpoint, books: booked instanceof Error ? undefined : booked?.checkpoint };
}

function requirePeers({ CATCHUP_PEER_URLS: urls }: Settings): string[] {
  if (!urls) throw new FatalError("CATCHUP_PEER_URLS is not set: give it the URL of each peer's API or archive");
  return urls;
}

async function load(
  context: Context,
  address: DatabaseAddress,
  { sources, checkpoint, books: offered }: Offer,
  { onProgress, beside, newestFirst }: Manner,
): Promise<void> {
  const { settings, log, signal } = context;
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

  const suppliers = (): Suppliers => new Suppliers(sources, settings.BACKFILL_GIVE_UP_MS, log, signal);
  const loader = new CatchupLoad({ session, retry, suppliers, onProgress }, checkpoint);
  const books = offered && (await loader.isHistoryOf(offered)) ? offered : undefined;
  if (offered && !books) log.warn(`${EVENTS_ALONE}: the signed books are not of the checkpoint's history`);
  if (books) {
    await retry.run(() => session.run((sql) => expectBooks(sql, books)));
    if (!settings.LEDGER_GENESIS_FILE) await loader.genesis(books);
  }
  if (newestFirst) await loader.newestSegment(books);
  await beside(
    (books ? loader.booked(books) : Promise.resolve()).then(() => loader.history()),
    books,
  );
  log.info({ ...loader.stored, height: checkpoint.height }, "catch-up complete; the indexer goes on from here");
}
