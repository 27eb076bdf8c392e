import type { Block } from "../../events/event.ts";
import { formatTime } from "../../events/time.ts";
import type { AccountState } from "../../proofs/account-state.ts";
import { topLevels } from "../../proofs/account-tree.ts";
import { FORMAT_VERSION, publicKeyOf, type SignedCheckpoint, signCheckpoint } from "../../proofs/checkpoint.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { SegmentTree } from "../../proofs/segment-tree.ts";
import { readStoredBlocks } from "../../store/read/blocks.ts";
import {
  addCheckpoint,
  addSegments,
  advanceSeal,
  growTree,
  readSigner,
  retreatSeal,
} from "../../store/seal/checkpoints.ts";
import { commitSeal, hasWork, readSealProgress, type SealProgress } from "../../store/seal/progress.ts";
import {
  addMarks,
  dropStatesFrom,
  type NamedState,
  putStates,
  readAccountsChangedAfter,
  readStateBefore,
} from "../../store/seal/states.ts";
import type { Session } from "../../store/session.ts";
import { Buckets } from "./buckets.ts";
import { wrongKey } from "./key.ts";
import { Pass } from "./pass.ts";

const EVENTS_PER_READ = 10_000;
const MAX_BLOCKS_PER_READ = 50_000;
// A longer pass writes each account's state less often; a kill loses no more than one.
const PASS = { events: 2_000_000, ms: 20_000, accounts: 200_000 };
const ACCOUNTS_PER_RETREAT = 200;

export interface SealerOptions {
  secretKey: string;
  keptCheckpoints: number;
}

/** What is remembered between steps. It holds only while nothing but this sealer has moved the seal. */
class Memory {
  readonly states = new Map<string, AccountState>();
  readonly tree = new SegmentTree(nativeHash);
  readonly buckets: Buckets;
  /** A read that was started ahead, for the blocks after `height`. */
  ahead: Promise<Block[]> | undefined;

  constructor(
    session: Session,
    readonly epoch: number,
    public height: number,
  ) {
    this.buckets = new Buckets(session);
  }
}

/** Seals history in steps of one transaction each, so it can be killed at any moment. */
export class Sealer {
  private memory: Memory | undefined;
  private readonly publicKey: string;

  /** Blocks are read on a session of their own, ahead of the hashing. */
  constructor(
    private readonly session: Session,
    private readonly reading: Session,
    private readonly options: SealerOptions,
  ) {
    this.publicKey = publicKeyOf(options.secretKey);
  }

  /** Returns the sealed height, or undefined if there was nothing to do. */
  async step(): Promise<number | undefined> {
    const remembered = this.memory;
    this.memory = undefined;
    const progress = await this.session.run(readSealProgress);
    if (!hasWork(progress)) return undefined;
    // Read after the progress: a change of key from here on fails this step's commit.
    const signer = await this.session.run(readSigner);
    if (signer && signer !== this.publicKey) throw wrongKey(signer, "this process was started with another");
    if (progress.resealFrom !== null) return this.retreat(progress, progress.resealFrom);
    const holds =
      remembered?.epoch === progress.epoch &&
      remembered.height === progress.height &&
      remembered.states.size < PASS.accounts;
    return this.advance(progress, holds ? remembered : new Memory(this.session, progress.epoch, progress.height));
  }

  private async advance(progress: SealProgress, memory: Memory): Promise<number> {
    const { height, segmentBlocks: size, sealable } = progress;
    const { keptCheckpoints } = this.options;
    // Checkpoints that would be pruned at once are not made.
    const unsigned = (Math.floor(sealable / size) - keptCheckpoints) * size;
    const signs = height >= unsigned;
    const pass = await this.hash(progress, memory, signs ? height + size : unsigned);
    const states = [...pass.states];
    const checkpoint = signs ? await this.sign(progress, memory, pass, states) : undefined;
    const oldestKept = signs ? pass.height - (keptCheckpoints - 1) * size : pass.height;
    const stored = await this.session.run((sql) =>
      commitSeal(sql, progress, () => [
        addSegments(sql, height / size, pass.digests),
        addMarks(sql, pass.marks),
        putStates(sql, states, pass.height),
        ...(checkpoint ? [addCheckpoint(sql, checkpoint.signed, checkpoint.roots)] : []),
        ...advanceSeal(sql, pass.height, oldestKept, this.publicKey),
      ]),
    );
    memory.height = pass.height;
    if (stored) this.memory = memory;
    return stored ? pass.height : height;
  }

  private async hash(
    { height, segmentBlocks: size, sealable }: SealProgress,
    memory: Memory,
    goal: number,
  ): Promise<Pass> {
    const read = (after: number, blocks: number): Promise<Block[]> => {
      const last = Math.max(after + size, Math.min(goal, after + Math.floor(blocks / size) * size));
      const reading = this.reading.run((sql) => readStoredBlocks(sql, { first: after + 1, last }));
      reading.catch(() => {});
      return reading;
    };
    const pass = new Pass(height, size, memory.states);
    const endAt = Date.now() + PASS.ms;
    do {
      const blocks = await (memory.ahead ?? read(pass.height, size));
      const next = pass.height + blocks.length;
      const events = blocks.reduce((count, block) => count + block.events.length, 1);
      const wanted = Math.min((blocks.length * EVENTS_PER_READ) / events, 2 * blocks.length, MAX_BLOCKS_PER_READ);
      memory.ahead = next + size <= sealable ? read(next, wanted) : undefined;
      // Also lets that read reach the server before this thread is busy.
      await this.session.run((sql) => pass.loadStates(sql, blocks));
      await Bun.sleep(0);
      pass.add(blocks);
    } while (pass.height < goal && pass.events < PASS.events && pass.states.size < PASS.accounts && Date.now() < endAt);
    return pass;
  }

  private async sign(
    progress: SealProgress,
    memory: Memory,
    pass: Pass,
    states: NamedState[],
  ): Promise<{ signed: SignedCheckpoint; roots: string[] }> {
    const { chainId, segmentBlocks, height } = progress;
    const { tree } = memory;
    await this.session.run((sql) => growTree(sql, tree, height / segmentBlocks));
    for (const digest of pass.digests) tree.append(digest);
    const roots = await memory.buckets.rootsAfter(height, pass.height, states);
    const checkpoint = {
      formatVersion: FORMAT_VERSION,
      chainId,
      segmentBlocks,
      height: pass.height,
      time: formatTime(pass.lastTime),
      segmentsRoot: tree.root(tree.size),
      accountsRoot: topLevels(roots, nativeHash)[0]?.[0] as string,
    };
    return { signed: signCheckpoint(checkpoint, this.options.secretKey), roots };
  }

  /** After a repair: takes some accounts back to the last segment before it, and when all are, the seal too. */
  private retreat(progress: SealProgress, repaired: number): Promise<number> {
    const segments = Math.floor((repaired - 1) / progress.segmentBlocks);
    const height = segments * progress.segmentBlocks;
    return this.session.run(async (sql) => {
      const accounts = height > 0 ? await readAccountsChangedAfter(sql, height, ACCOUNTS_PER_RETREAT) : [];
      const states: NamedState[] = [];
      for (const account of accounts)
        states.push([account, await readStateBefore(sql, account, { block: height + 1, seq: 0 })]);
      await commitSeal(sql, progress, () =>
        accounts.length === 0
          ? retreatSeal(sql, height, segments)
          : [
              dropStatesFrom(sql, accounts, height),
              putStates(
                sql,
                states.filter(([, state]) => state.count > 0),
                height,
              ),
            ],
      );
      return height;
    });
  }
}
