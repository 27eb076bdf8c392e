import { setImmediate } from "node:timers/promises";
import type { BlockRange } from "../../events/event.ts";
import { AnyNode, quietNodes } from "../../node/pool/any-node.ts";
import { Garbage } from "../../runtime/memory.ts";
import { refreshBalances } from "../../store/balances/refresh.ts";
import { Books } from "../../store/ledger/books.ts";
import { clearLedger, readLedgerState } from "../../store/ledger/state.ts";
import { commitStep, type Progress } from "../../store/projections.ts";
import type { Session } from "../../store/session.ts";
import type { Steps, Wait } from "../projection.ts";
import { FactSource, type Facts } from "./fact-source.ts";
import { Genesis } from "./genesis.ts";
import { GenesisError } from "./genesis-file.ts";
import { TRIAL_BLOCKS, tryBlock } from "./genesis-trial.ts";
import type { LedgerOptions } from "./ledger.ts";

// A step is as long as it can be within these, because each one writes every account that it touched.
const STEP = { firstBlocks: 2048, mostBlocks: 65_536, weight: 28_000, readMs: 5000 };
const ACCOUNTS_PER_VACUUM = 20_000;
const WEIGHT_PER_COLLECTION = 64_000;
const BLOCKS_PER_TURN = 1024;
// A ledger that has come further than this since it was last idle is still being built.
const BLOCKS_AT_REST = 1000;
const RETRY_MS = 10_000;

/** The ledger's steps, in its thread. */
export class Bookkeeper implements Steps {
  private readonly facts: FactSource;
  private readonly genesis: Genesis;
  /** As the last step left them. */
  private kept: { books: Books; epoch: number } | undefined;
  private ahead: { first: number; epoch: number; facts: Promise<Facts> } | undefined;
  private stepBlocks = STEP.firstBlocks;
  private unvacuumed = 0;
  private readonly garbage = new Garbage(WEIGHT_PER_COLLECTION);
  private idleHeight = Number.NEGATIVE_INFINITY;
  private refusal: string | undefined;

  constructor(
    private readonly session: Session,
    reading: Session,
    private readonly options: LedgerOptions,
    private readonly note: (warning: string) => void,
  ) {
    const [nodes, { signal }] = [quietNodes(options.nodes), new AbortController()];
    this.facts = new FactSource(reading, nodes, options.chainId, signal);
    this.genesis = new Genesis(options.genesisFile, session, this.facts, new AnyNode(nodes, options.chainId, signal));
  }

  /** Whatever the block, all is built again: only the newest state of an account is stored. */
  async rewind(progress: Progress): Promise<void> {
    this.kept = undefined;
    await this.session.run((sql) => commitStep(sql, progress, { height: 0, write: () => clearLedger(sql) }));
  }

  async advance(progress: Progress): Promise<Wait | undefined> {
    const genesis = await this.takeGenesis(progress);
    if (genesis !== "unchanged") return genesis === "replaced" ? undefined : genesis;
    this.garbage.collectIfDue();
    const { blocks, lacks, weight } = await this.nextFacts(progress);
    this.garbage.add(weight);
    if (blocks.length > 0 && (await this.book(progress, blocks)) === "more") return undefined;
    return lacks === undefined ? undefined : { reason: lacks, ms: RETRY_MS };
  }

  async idle(progress: Progress): Promise<Wait | undefined> {
    const genesis = await this.takeGenesis(progress);
    if (progress.height - this.idleHeight <= BLOCKS_AT_REST) await this.session.run(refreshBalances);
    this.idleHeight = progress.height;
    return typeof genesis === "string" ? undefined : genesis;
  }

  /** "more" if there is more to do at once, whatever is lacking after these blocks. */
  private async book(progress: Progress, blocks: Facts["blocks"]): Promise<"more" | undefined> {
    const { height, epoch } = progress;
    const { kept } = this;
    this.kept = undefined;
    const isCurrent = kept?.epoch === epoch && kept.books.state.height === height;
    const books = isCurrent ? kept.books : await this.session.run(Books.open);
    if (books.state.height !== height) return "more";

    await this.session.run((sql) => books.load(sql, blocks));
    try {
      for (const block of blocks) {
        // The next step's replies are taken in meanwhile, or the node would stand idle.
        if (block.number % BLOCKS_PER_TURN === 0) await setImmediate();
        const booked = books.book(block);
        books.state.onTrial &&= block.number <= TRIAL_BLOCKS;
        if (books.state.onTrial) tryBlock(books, block, booked);
      }
    } catch (error) {
      if (!(error instanceof GenesisError)) throw error;
      this.note(`the stored genesis file is dropped: ${error.message}`);
      await this.genesis.drop(progress);
      return "more";
    }

    this.unvacuumed += books.changedAccounts;
    this.garbage.add(2 * books.changedAccounts);
    const stored = await this.session.run((sql) =>
      commitStep(sql, progress, { height: books.state.height, write: () => books.store(sql) }),
    );
    if (!stored) return undefined;
    this.kept = { books, epoch };
    const { estimated } = books.chain;
    if (estimated && (estimated.from > height || height === 0))
      this.note(
        `from block ${Math.max(estimated.from, 1)} on, the ledger needs its checks against the node: ${estimated.reason}`,
      );
    // A build rewrites accounts far faster than autovacuum comes round.
    if (this.unvacuumed >= ACCOUNTS_PER_VACUUM && progress.available > books.state.height) {
      this.unvacuumed = 0;
      await this.session.run((sql) => sql`vacuum (skip_locked, truncate false) ledger_accounts`);
    }
    return undefined;
  }

  /** Also starts to read the step after this one. */
  private async nextFacts({ height, epoch, available }: Progress): Promise<Facts> {
    const from = (first: number): BlockRange => ({ first, last: Math.min(available, first + this.stepBlocks - 1) });
    const { ahead } = this;
    this.ahead = undefined;
    const isUsable = ahead?.first === height + 1 && ahead.epoch === epoch;
    if (!isUsable) await ahead?.facts.catch(() => {});
    const facts = await (isUsable ? ahead.facts : this.read(from(height + 1)));
    const first = height + facts.blocks.length + 1;
    if (facts.lacks === undefined && first <= available) {
      this.ahead = { first, epoch, facts: this.read(from(first)) };
      this.ahead.facts.catch(() => {});
    }
    return facts;
  }

  private async read(range: BlockRange): Promise<Facts> {
    const startedAt = performance.now();
    const facts = await this.facts.read(range);
    // The doubt that it raised outdates this read, so the step may never see it.
    if (facts.doubted) this.note(facts.lacks as string);
    const room = Math.min(4, STEP.weight / facts.weight, STEP.readMs / (performance.now() - startedAt));
    const wasCut = facts.lacks === undefined && range.first + facts.blocks.length <= range.last;
    if (room < 1 || wasCut || facts.blocks.length === this.stepBlocks)
      this.stepBlocks = Math.min(STEP.mostBlocks, Math.ceil(facts.blocks.length * room) || 1);
    return facts;
  }

  private async takeGenesis(progress: Progress): Promise<"unchanged" | "replaced" | Wait> {
    const { genesisFile, insistsOnFile } = this.options;
    if (!genesisFile) return "unchanged";
    const state = this.kept?.epoch === progress.epoch ? this.kept.books.state : await this.session.run(readLedgerState);
    try {
      return await this.genesis.take(progress, state);
    } catch (error) {
      if (!(error instanceof GenesisError)) throw error;
      const reason = `LEDGER_GENESIS_FILE ${genesisFile} is refused: ${error.message}`;
      if (insistsOnFile || !state.genesis) return { reason, ms: RETRY_MS };
      if (reason !== this.refusal) this.note(`${reason}; the stored one stays`);
      this.refusal = reason;
      return "unchanged";
    }
  }
}
