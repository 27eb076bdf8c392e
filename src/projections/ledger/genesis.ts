import { existsSync } from "node:fs";
import type { AnyNode } from "../../node/pool/any-node.ts";
import { NodeError } from "../../node/rpc/fault.ts";
import { Books } from "../../store/ledger/books.ts";
import { clearGenesis, countGenesis } from "../../store/ledger/genesis.ts";
import { replaceOrigin } from "../../store/ledger/origin.ts";
import { type LedgerState, unbuilt } from "../../store/ledger/state.ts";
import type { Progress } from "../../store/projections.ts";
import type { Session } from "../../store/session.ts";
import type { FactSource } from "./fact-source.ts";
import { digestOf, GenesisError, storeGenesisFile } from "./genesis-file.ts";
import { TRIAL_BLOCKS, tryAgainstNode, tryBlock } from "./genesis-trial.ts";

const PASSING_FAULTS = ["down", "timeout", "throttled"];
const ASK_AGAIN_MS = 30_000;

/** Stores the genesis file that the settings name, once it has passed every trial. Until then nothing changes. */
export class Genesis {
  private file: { version: string; digest: string } | undefined;
  private refusal: { digest: string; epoch: number; until: number; reason: string } | undefined;

  constructor(
    private readonly path: string | undefined,
    private readonly session: Session,
    private readonly facts: FactSource,
    private readonly node: AnyNode,
  ) {}

  /** "replaced" means that the ledger starts again. Throws a GenesisError if the file is not taken. */
  async take(progress: Progress, state: LedgerState): Promise<"unchanged" | "replaced"> {
    const { path } = this;
    // Once it is stored, the file may be deleted.
    if (!path || progress.available === 0 || (state.genesis && !existsSync(path))) return "unchanged";
    const { size, lastModified } = Bun.file(path);
    const version = `${size} ${lastModified}`;
    if (this.file?.version !== version) this.file = { version, digest: await digestOf(path) };
    const [{ digest }, { epoch }, { refusal }] = [this.file, progress, this];
    if (digest === state.genesis) return "unchanged";
    // A repair may have removed what contradicted it.
    if (refusal?.digest === digest && refusal.epoch === epoch && Date.now() < refusal.until)
      throw new GenesisError(refusal.reason);
    try {
      await this.replace(progress, state, path, digest);
      return "replaced";
    } catch (error) {
      if (error instanceof NodeError)
        this.refusal = {
          digest,
          epoch,
          until: Date.now() + ASK_AGAIN_MS,
          reason: `it cannot be tried yet: ${error.message}`,
        };
      else if (error instanceof GenesisError)
        this.refusal = { digest, epoch, until: Number.POSITIVE_INFINITY, reason: error.message };
      else throw error;
      throw new GenesisError(this.refusal.reason);
    }
  }

  /** For a file on trial that a later block has refuted. */
  async drop(progress: Progress): Promise<void> {
    await replaceOrigin(this.session, progress, async (sql) => {
      await clearGenesis(sql);
      return { genesis: null };
    });
  }

  private async replace(progress: Progress, state: LedgerState, path: string, genesis: string): Promise<void> {
    const { blocks } = await this.facts.read({ first: 1, last: Math.min(progress.available, TRIAL_BLOCKS) });
    await replaceOrigin(this.session, progress, async (sql, onProgress) => {
      const stored = await countGenesis(sql);
      const genesisPower = await storeGenesisFile(sql, path, onProgress);
      const origin = { genesis, genesisPower, onTrial: blocks.length < TRIAL_BLOCKS };
      const books = new Books(unbuilt(origin));
      await books.load(sql, blocks);
      for (const block of blocks) tryBlock(books, block, books.book(block));
      const isConfirmed = await tryAgainstNode(sql, this.node, onProgress).then(
        () => true,
        (error) => {
          if (!(error instanceof NodeError) || PASSING_FAULTS.includes(error.fault.kind)) throw error;
        },
      );
      const lacking = stored - (await countGenesis(sql));
      if (state.genesis && lacking > 0 && !isConfirmed)
        throw new GenesisError(
          `it is cut short or of another chain: the stored file has ${lacking} more of the accounts`,
        );
      return origin;
    });
  }
}
