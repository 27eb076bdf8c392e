import type { BlockRange } from "../../events/event.ts";
import { gapsIn } from "../../events/ranges.ts";
import type { Books } from "../../proofs/books.ts";
import type { Checkpoint } from "../../proofs/checkpoint.ts";
import type { SegmentFacts } from "../../proofs/facts-codec.ts";
import { FatalError } from "../../runtime/errors.ts";
import { Garbage } from "../../runtime/memory.ts";
import type { Queryable } from "../../store/connection.ts";
import { readCoverage } from "../../store/coverage.ts";
import { readProduction, recordProduction } from "../../store/facts/production.ts";
import { readSignedRows, recordSignedRows } from "../../store/facts/transactions.ts";
import { copyGenesis } from "../../store/ledger/genesis.ts";
import { replaceOrigin } from "../../store/ledger/origin.ts";
import { LEDGER, ledgerHeight, readLedgerState } from "../../store/ledger/state.ts";
import { readProgress } from "../../store/projections.ts";
import type { DatabaseRetry } from "../../store/retry.ts";
import type { Session } from "../../store/session.ts";
import { BlockWriter } from "../../store/write/writer.ts";
import type { BackfillProgress } from "../backfill/backfill.ts";
import { downloadBlocks, downloadGenesis, FactDownload } from "./download.ts";
import { SignedSeries } from "./signed-series.ts";
import type { Suppliers } from "./suppliers.ts";

// In blocks without events, by the memory that they take.
const [EVENT_WEIGHT, WEIGHT_PER_COLLECTION] = [3, 200_000];

export interface LoadParts {
  session: Session;
  retry: DatabaseRetry;
  /** A new one for each thing that is fetched, since a source may have one and lack another. */
  suppliers(): Suppliers;
  onProgress(progress: BackfillProgress): void;
}

/** Stores what the database lacks of signed history, from block 1 up, so that the seal and the ledger can follow. */
export class CatchupLoad {
  readonly stored = { blocks: 0, events: 0 };
  private readonly events: SignedSeries;

  constructor(
    private readonly parts: LoadParts,
    private readonly checkpoint: Checkpoint,
  ) {
    this.events = new SignedSeries(parts.suppliers(), "events", checkpoint, checkpoint.segmentsRoot);
  }

  /** Books that are older than the checkpoint may be from before a repair. */
  async isHistoryOf({ height, chainId, segmentBlocks, segmentsRoot }: Books): Promise<boolean> {
    if (
      chainId !== this.checkpoint.chainId ||
      segmentBlocks !== this.checkpoint.segmentBlocks ||
      height > this.checkpoint.height
    )
      return false;
    return (await this.events.rootAt(height / segmentBlocks)) === segmentsRoot;
  }

  /** A genesis that is stored already stays. */
  async genesis(books: Books): Promise<void> {
    const { session, retry } = this.parts;
    const isLacking = async (): Promise<boolean> => (await this.query(readLedgerState)).genesis === null;
    if (books.genesisDigest === null || !(await isLacking())) return;
    const text = await downloadGenesis(this.parts.suppliers(), books);
    while (await isLacking()) {
      const progress = await this.query((sql) => readProgress(sql, LEDGER));
      await retry.run(() =>
        replaceOrigin(session, progress, async (sql) => ({
          genesis: books.genesisDigest,
          genesisPower: await copyGenesis(sql, text),
        })),
      );
    }
  }

  /** For a new database without a tail. It is served first, so the gap below tells wallets that history is incomplete, not merely old. */
  async newestSegment(books: Books | undefined): Promise<void> {
    const { height, segmentBlocks } = this.checkpoint;
    if ((await this.query(readCoverage)).runs.length > 0) return;
    const facts = books?.height === height ? this.factsOf(books) : undefined;
    try {
      await this.store({ first: height - segmentBlocks + 1, last: height }, facts);
      await this.query((sql) => sql`update indexer_state set checkpoint = ${height} where checkpoint = 0`);
    } catch (error) {
      // The load meets it again, after all that comes before.
      if (!(error instanceof FatalError)) throw error;
    }
  }

  /** Up to the books' height, with the ledger's facts. Blocks that are stored and not yet booked get theirs too. */
  async booked(books: Books): Promise<void> {
    const facts = this.factsOf(books);
    const unbooked = { first: (await this.query(ledgerHeight)) + 1, last: books.height };
    const held = gapsIn(unbooked, gapsIn(unbooked, (await this.query(readCoverage)).runs));
    const size = books.segmentBlocks;
    for (const { first, last } of held) {
      for (let segment = Math.floor((first - 1) / size); segment * size < last; segment++) {
        const own = await facts.of(segment, Math.ceil(last / size));
        await this.query((sql) => storeSigned(sql, [own]).then(() => storeProduction(sql, own)));
      }
    }
    await this.history(books, facts);
  }

  async history(upTo: Checkpoint = this.checkpoint, facts?: FactDownload): Promise<void> {
    for (let gap = await this.firstGap(upTo); gap; gap = await this.firstGap(upTo)) await this.store(gap, facts);
  }

  private factsOf(books: Books): FactDownload {
    return new FactDownload(new SignedSeries(this.parts.suppliers(), "facts", books, books.factsRoot));
  }

  private async store(range: BlockRange, facts: FactDownload | undefined): Promise<void> {
    const writer = new BlockWriter(this.parts.session, this.checkpoint.chainId);
    const garbage = new Garbage(WEIGHT_PER_COLLECTION);
    for await (const delivery of downloadBlocks(this.events, range, facts)) {
      // First, or a ledger that follows would ask a node for them.
      await this.query((sql) => storeSigned(sql, delivery.facts));
      const written = await this.parts.retry.run(() => writer.write(delivery.blocks));
      this.stored.blocks += written.blocks;
      this.stored.events += written.events;
      await this.firstGap(this.checkpoint);
      garbage.add(written.blocks + EVENT_WEIGHT * written.events);
      garbage.collectIfDue();
    }
  }

  /** It reports the progress too. */
  private async firstGap({ height }: Checkpoint): Promise<BlockRange | undefined> {
    const { runs } = await this.query(readCoverage);
    const range = { first: 1, last: this.checkpoint.height };
    this.parts.onProgress({ range, missing: gapsIn(range, runs), ...this.stored });
    return gapsIn({ first: 1, last: height }, runs)[0];
  }

  private query<T>(work: (sql: Queryable) => Promise<T>): Promise<T> {
    return this.parts.retry.run(() => this.parts.session.run(work));
  }
}

async function storeSigned(sql: Queryable, facts: readonly SegmentFacts[]): Promise<void> {
  const rows = facts.flatMap(({ signed }) => signed);
  const [first, last] = [rows[0]?.[0], rows.at(-1)?.[0]];
  if (first === undefined || last === undefined) return;
  const { signed: stored } = await readSignedRows(sql, { first, last });
  const lacking = rows.filter(([block]) => !stored.has(block));
  if (lacking.length > 0) await recordSignedRows(sql, lacking);
}

/** A block that a node gave may hint at transactions that it lacks, for which the ledger would ask a node. */
async function storeProduction(sql: Queryable, { first, production }: SegmentFacts): Promise<void> {
  const stored = await readProduction(sql, { first, last: first + production.length - 1 });
  if (stored.some((block, index) => block?.hasTransactions !== production[index]?.hasTransactions))
    await sql.batch([sql`begin`, ...recordProduction(sql, first, production), sql`commit`]);
}
