import { setImmediate } from "node:timers/promises";
import type { BlockRange } from "../../events/event.ts";
import { Books } from "../../store/ledger/books.ts";
import { clearChecks, readChecks } from "../../store/ledger/checks.ts";
import { clearGenesis } from "../../store/ledger/genesis.ts";
import { clearLedger, outdateLedger, readLedgerState } from "../../store/ledger/state.ts";
import { commitStep, type Progress } from "../../store/projections.ts";
import type { Session } from "../../store/session.ts";
import type { Steps, Wait } from "../projection.ts";
import { CheckSchedule } from "./check-schedule.ts";
import { Checker } from "./checker.ts";
import { FactSource, type Facts } from "./fact-source.ts";
import { digestOf, GenesisError, storeGenesisFile, TRIAL_BLOCKS, tryGenesis } from "./genesis-file.ts";
import type { LedgerOptions } from "./ledger.ts";
import { openNodes } from "./nodes.ts";

// A step is as long as it can be within these, because each one writes every account that it touched.
const STEP = { firstBlocks: 2048, mostBlocks: 65_536, eventsAndTransactions: 60_000, checks: 20_000, readMs: 5000 };
const ACCOUNTS_PER_VACUUM = 20_000;
const BLOCKS_PER_TURN = 1024;
const RETRY_MS = 10_000;

/** The ledger's steps, in its thread. */
export class Bookkeeper implements Steps {
  private readonly facts: FactSource;
  private readonly checks: CheckSchedule | undefined;
  /** As the last step left them. */
  private kept: { books: Books; epoch: number } | undefined;
  private ahead: { first: number; epoch: number; facts: Promise<Facts> } | undefined;
  private stepBlocks = STEP.firstBlocks;
  private unvacuumed = 0;
  private file: { version: string; digest: string; fault?: string } | undefined;

  constructor(
    private readonly session: Session,
    reading: Session,
    private readonly options: LedgerOptions,
    private readonly note: (warning: string) => void,
  ) {
    const [nodes, { signal }] = [openNodes(options.nodes), new AbortController()];
    this.facts = new FactSource(reading, nodes, options.chainId, signal);
    if (options.checks && nodes.length > 0)
      this.checks = new CheckSchedule(new Checker(session, nodes, options.chainId, signal), session, note);
  }

  /** Whatever the block, all is built again: only the newest state of an account is stored. */
  async rewind(progress: Progress): Promise<void> {
    await this.restart(progress, async (sql) => {
      const state = await readLedgerState(sql);
      // A repair may have removed what contradicted the file.
      await clearLedger(sql, { ...state, refused: undefined });
    });
  }

  async advance(progress: Progress): Promise<Wait | undefined> {
    const genesis = await this.takeGenesis(progress);
    if (genesis !== "stored") return genesis;
    const { blocks, lacks } = await this.nextFacts(progress);
    if (blocks.length > 0 && (await this.book(progress, blocks)) === "more") return undefined;
    return lacks === undefined ? undefined : { reason: lacks, ms: RETRY_MS };
  }

  async idle(progress: Progress): Promise<Wait | undefined> {
    const genesis = await this.takeGenesis(progress);
    if (genesis !== "stored") return genesis;
    if (progress.height > 0) await this.checks?.tick();
    return undefined;
  }

  /** "more" if there is more to do at once, whatever is lacking after these blocks. */
  private async book(progress: Progress, blocks: Facts["blocks"]): Promise<"more" | undefined> {
    const { height, epoch } = progress;
    const { kept } = this;
    this.kept = undefined;
    const isCurrent = kept?.epoch === epoch && kept.books.state.height === height;
    const books = isCurrent ? kept.books : await this.session.run(Books.open);
    if (books.state.height !== height) return "more";

    const range = { first: height + 1, last: height + blocks.length };
    const checks = await this.session.run((sql) => readChecks(sql, range, STEP.checks));
    const taken = checks.length < STEP.checks ? blocks : blocks.slice(0, (checks.at(-1)?.block as number) - height);
    const checked = checks.map(({ account }) => account);
    await this.session.run((sql) => books.load(sql, taken, checked));
    let nextCheck = 0;
    try {
      for (const block of taken) {
        // The next step's replies are taken in meanwhile, or the node would stand idle.
        if (block.number % BLOCKS_PER_TURN === 0) await setImmediate();
        const booked = books.book(block);
        if (block.number <= TRIAL_BLOCKS && books.state.genesis) tryGenesis(books, block, booked);
        for (let check = checks[nextCheck]; check?.block === block.number; check = checks[++nextCheck])
          books.replay(check);
      }
    } catch (error) {
      if (!(error instanceof GenesisError)) throw error;
      const refused = { genesis: books.state.genesis as string, reason: error.message };
      await this.restart(progress, async (sql) => {
        await clearGenesis(sql);
        await clearLedger(sql, { genesis: null, refused });
      });
      return "more";
    }

    this.unvacuumed += books.changedAccounts;
    const stored = await this.session.run((sql) =>
      commitStep(sql, progress, { height: books.state.height, write: () => books.store(sql) }),
    );
    if (!stored) return undefined;
    this.kept = { books, epoch };
    const { estimated } = books.chain;
    if (estimated && (estimated.from > height || height === 0))
      this.note(`the ledger's figures are estimated from block ${Math.max(estimated.from, 1)}: ${estimated.reason}`);
    // A build rewrites accounts far faster than autovacuum comes round.
    if (this.unvacuumed >= ACCOUNTS_PER_VACUUM && taken.length >= STEP.firstBlocks) {
      this.unvacuumed = 0;
      await this.session.run((sql) => sql`vacuum (skip_locked, truncate false) ledger_accounts`);
    }
    return taken.length < blocks.length ? "more" : undefined;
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
    let items = 1;
    for (const { events, signed } of facts.blocks) items += events.length + (signed?.transactions.length ?? 0);
    const room = Math.min(4, STEP.eventsAndTransactions / items, STEP.readMs / (performance.now() - startedAt));
    if (room < 1 || facts.blocks.length === this.stepBlocks)
      this.stepBlocks = Math.min(STEP.mostBlocks, Math.ceil(this.stepBlocks * room));
    return facts;
  }

  /** Stores a genesis file that is new, and then gives undefined: the ledger starts again. */
  private async takeGenesis(progress: Progress): Promise<"stored" | Wait | undefined> {
    const path = this.options.genesisFile;
    if (!path) return "stored";
    const { size, lastModified } = Bun.file(path);
    const version = `${size} ${lastModified}`;
    const state = this.kept?.epoch === progress.epoch ? this.kept.books.state : await this.session.run(readLedgerState);
    // A file that has been taken away since it was stored changes nothing.
    if (this.file?.digest === state.genesis && size === 0) return "stored";
    try {
      if (this.file?.version !== version) this.file = { version, digest: await digestOf(path) };
      const { digest, fault } = this.file;
      if (digest === state.genesis) return "stored";
      const known = fault ?? (digest === state.refused?.genesis ? state.refused.reason : undefined);
      if (known) throw new GenesisError(known);
      await this.restart(progress, async (sql, extendDeadline) => {
        const genesisPower = await storeGenesisFile(sql, path, extendDeadline);
        await clearChecks(sql);
        // Last, because readers wait from here on.
        await clearLedger(sql, { genesis: digest, genesisPower });
      });
      return undefined;
    } catch (error) {
      if (!(error instanceof GenesisError)) throw error;
      if (this.file?.version === version) this.file.fault = error.message;
      return { reason: `LEDGER_GENESIS_FILE ${path} is refused: ${error.message}`, ms: RETRY_MS };
    }
  }

  private async restart(progress: Progress, write: Parameters<Session["run"]>[0]): Promise<void> {
    this.kept = undefined;
    this.checks?.forget();
    await this.session.run((sql, extendDeadline) =>
      commitStep(sql, progress, {
        height: 0,
        write: () => write(sql, extendDeadline),
        finish: () => [outdateLedger(sql)],
      }),
    );
  }
}
