import { RULES_VERSION } from "../../ledger/state.ts";
import { rootAbove } from "../../proofs/account-tree.ts";
import type { BookRoots } from "../../proofs/books.ts";
import { FACTS_PREFIX } from "../../proofs/facts-codec.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { SegmentTree } from "../../proofs/segment-tree.ts";
import type { Queryable, Statement } from "../../store/connection.ts";
import { readFactTexts } from "../../store/facts/segments.ts";
import { readLedgerState } from "../../store/ledger/state.ts";
import { commitStep, type Progress } from "../../store/projections.ts";
import { pruneStatedBalances } from "../../store/seal/balances.ts";
import { addSegments, growTree, readSealSettings } from "../../store/seal/checkpoints.ts";
import {
  addStatement,
  finishRetreat,
  type GenesisRoots,
  noteReached,
  pruneStatements,
  readStatementState,
  retreatStatements,
  setGenesisRoots,
} from "../../store/seal/statements.ts";
import type { Session } from "../../store/session.ts";
import type { Steps } from "../projection.ts";
import { storeBalanceTrees } from "./balance-tree.ts";
import { storeGenesisTree } from "./genesis-tree.ts";
import type { StatementOptions } from "./statement.ts";

const STEP_MS = 5000;

/** Hashes what the ledger was made from and what it came to. It holds no key: see `signStatements`. */
export class StatementSteps implements Steps {
  constructor(
    private readonly session: Session,
    private readonly options: StatementOptions,
  ) {}

  async advance(progress: Progress): Promise<undefined> {
    const { genesis, expected, oldest, newest } = await this.session.run(readStatementState);
    if (!genesis) return this.hashGenesis(progress);
    const { segmentBlocks: size } = await this.session.run(readSealSettings);
    const from = Math.floor(progress.height / size);
    const digests = await this.hashFacts(from, Math.floor(progress.available / size), size);
    const reached = (from + digests.length) * size;
    // Statements that would be pruned at once are not made.
    const window = this.options.keptCheckpoints * size;
    const unwanted = Math.floor(Math.max(progress.stored, expected?.height ?? 0) / size) * size - window;
    const heights = digests
      .map((_, index) => (from + index + 1) * size)
      .filter((height) => height > unwanted || height === expected?.height);

    await this.session.run((sql, extendDeadline) => {
      const last: Statement[] = [];
      async function write(): Promise<void> {
        await addSegments(sql, from, digests, "facts");
        if (heights.length === 0) return;
        const trees = await storeBalanceTrees(sql, newest, heights, extendDeadline);
        const rootsAt = await otherRoots(sql, genesis as GenesisRoots, reached, size);
        for (const [height, buckets] of trees) {
          const roots = { ...rootsAt(height), balancesRoot: rootAbove(buckets, nativeHash) };
          last.push(addStatement(sql, height, roots, buckets));
        }
        const oldestKept = (heights.at(-1) as number) - window + size;
        if (newest > 0) await pruneStatedBalances(sql, oldest, oldestKept);
        last.push(noteReached(sql), pruneStatements(sql, oldestKept));
      }
      return commitStep(sql, progress, { height: reached, write, finish: () => last });
    });
  }

  async rewind(progress: Progress, block: number): Promise<void> {
    await this.session.run(async (sql) => {
      const { segmentBlocks } = await readSealSettings(sql);
      const segments = Math.floor(block / segmentBlocks);
      const height = segments * segmentBlocks;
      await commitStep(sql, progress, {
        height,
        write: () => sql.batch(retreatStatements(sql, height, segments)),
        finish: () => finishRetreat(sql, height),
      });
    });
  }

  private async hashGenesis(progress: Progress): Promise<undefined> {
    await this.session.run((sql, extendDeadline) => {
      let roots: GenesisRoots;
      async function write(): Promise<void> {
        await sql`delete from genesis_buckets`;
        roots = await storeGenesisTree(sql, extendDeadline);
      }
      return commitStep(sql, progress, { write, finish: () => [setGenesisRoots(sql, roots)] });
    });
  }

  private async hashFacts(from: number, end: number, size: number): Promise<string[]> {
    const digests: string[] = [];
    for (const endAt = Date.now() + STEP_MS; from + digests.length < end && Date.now() < endAt; )
      for (const text of await this.session.run((sql) => readFactTexts(sql, from + digests.length, end, size)))
        digests.push(nativeHash(FACTS_PREFIX + text));
    return digests;
  }
}

async function otherRoots(sql: Queryable, genesis: GenesisRoots, reached: number, size: number) {
  const tree = new SegmentTree(nativeHash);
  await growTree(sql, tree, reached / size, "facts");
  const from = (await readLedgerState(sql)).chain?.estimated?.from ?? Number.POSITIVE_INFINITY;
  return (height: number): Omit<BookRoots, "balancesRoot"> => ({
    ...genesis,
    rulesVersion: RULES_VERSION,
    factsRoot: tree.root(height / size),
    estimatedFrom: from <= height ? from : null,
  });
}
