import type { Block } from "../../events/event.ts";
import { formatTime } from "../../events/time.ts";
import type { AccountState } from "../../proofs/account-state.ts";
import { rootAbove } from "../../proofs/account-tree.ts";
import { FORMAT_VERSION, publicKeyOf, type SignedCheckpoint, signCheckpoint } from "../../proofs/checkpoint.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { SegmentTree } from "../../proofs/segment-tree.ts";
import { FatalError } from "../../runtime/errors.ts";
import { commitStep, type Progress } from "../../store/projections.ts";
import { readStoredBlocks } from "../../store/read/blocks.ts";
import {
  addCheckpoint,
  addSegments,
  growTree,
  pruneCheckpoints,
  pruneStates,
  readSealSettings,
  retreatSeal,
} from "../../store/seal/checkpoints.ts";
import {
  addMarks,
  dropStatesFrom,
  type NamedState,
  putStates,
  readAccountsChangedAfter,
  readStateBefore,
} from "../../store/seal/states.ts";
import type { Session } from "../../store/session.ts";
import type { Steps } from "../projection.ts";
import { Buckets } from "./buckets.ts";
import { wrongKey } from "./key.ts";
import { Pass } from "./pass.ts";

const EVENTS_PER_READ = 10_000;
const MAX_BLOCKS_PER_READ = 50_000;
// A longer pass writes each account's state less often; a kill loses no more than one.
const PASS = { events: 1_000_000, ms: 20_000, accounts: 50_000 };
const ROWS_PER_INSERT = 5000;
const ACCOUNTS_PER_RETREAT = 200;

export interface SealerOptions {
  secretKey: string;
  keptCheckpoints: number;
  segmentBlocks: number;
}

/** What is remembered between steps. It holds only while nothing but this sealer has moved the seal. */
class Memory {
  /** Of the accounts that the last pass changed. */
  states = new Map<string, AccountState>();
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
export class Sealer implements Steps {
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

  async advance(progress: Progress): Promise<undefined> {
    const { height, epoch, available } = progress;
    const { keptCheckpoints, segmentBlocks: size } = this.options;
    const chainId = await this.checkSettings();
    const holds = this.memory?.epoch === epoch && this.memory.height === height;
    const memory = (holds && this.memory) || new Memory(this.session, epoch, height);
    this.memory = undefined;
    // Checkpoints that would be pruned at once are not made.
    const unsigned = (Math.floor(available / size) - keptCheckpoints) * size;
    const signs = height >= unsigned;
    const pass = await this.hash(progress, memory, signs ? height + size : unsigned);
    const states = [...pass.states];
    const checkpoint = signs ? await this.sign(chainId, height, memory, pass, states) : undefined;
    const oldestKept = signs ? pass.height - (keptCheckpoints - 1) * size : pass.height;
    const stored = await this.session.run((sql) =>
      commitStep(sql, progress, {
        height: pass.height,
        async write() {
          await addSegments(sql, height / size, pass.digests);
          while (pass.marks.length > 0) await addMarks(sql, pass.marks.splice(0, ROWS_PER_INSERT));
          while (states.length > 0) await putStates(sql, states.splice(0, ROWS_PER_INSERT), pass.height);
          if (height > 0) await pruneStates(sql, oldestKept);
        },
        finish: () => [
          ...(checkpoint ? [addCheckpoint(sql, checkpoint.signed, checkpoint.roots)] : []),
          ...pruneCheckpoints(sql, oldestKept),
        ],
      }),
    );
    [memory.height, memory.states] = [pass.height, pass.states];
    if (stored) this.memory = memory;
  }

  /** Returns the chain's id. The progress was read earlier, so a change from here on fails this step's commit. */
  private async checkSettings(): Promise<string> {
    const { signer, segmentBlocks, chainId } = await this.session.run(readSealSettings);
    if (signer && signer !== this.publicKey) throw wrongKey(signer, "this process was started with another");
    if (segmentBlocks !== this.options.segmentBlocks)
      throw new FatalError(
        `another process has changed PROOF_SEGMENT_BLOCKS to ${segmentBlocks}: start this one again`,
      );
    return chainId;
  }

  private async hash({ height, available }: Progress, memory: Memory, goal: number): Promise<Pass> {
    const size = this.options.segmentBlocks;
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
      memory.ahead = next + size <= available ? read(next, wanted) : undefined;
      // Also lets that read reach the server before this thread is busy.
      await this.session.run((sql) => pass.loadStates(sql, blocks));
      await Bun.sleep(0);
      pass.add(blocks);
    } while (pass.height < goal && pass.events < PASS.events && pass.states.size < PASS.accounts && Date.now() < endAt);
    return pass;
  }

  private async sign(
    chainId: string,
    height: number,
    memory: Memory,
    pass: Pass,
    states: NamedState[],
  ): Promise<{ signed: SignedCheckpoint; roots: string[] }> {
    const { segmentBlocks } = this.options;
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
      accountsRoot: rootAbove(roots, nativeHash),
    };
    return { signed: signCheckpoint(checkpoint, this.options.secretKey), roots };
  }

  /** After a repair: takes some accounts back to the last segment before it, and when all are, the seal too. */
  async rewind(progress: Progress, block: number): Promise<boolean> {
    await this.checkSettings();
    const segments = Math.floor(block / this.options.segmentBlocks);
    const height = segments * this.options.segmentBlocks;
    return this.session.run(async (sql) => {
      const accounts = height > 0 ? await readAccountsChangedAfter(sql, height, ACCOUNTS_PER_RETREAT) : [];
      if (accounts.length === 0) return commitStep(sql, progress, retreatSeal(sql, height, segments));
      const states: NamedState[] = [];
      for (const account of accounts)
        states.push([account, await readStateBefore(sql, account, { block: height + 1, seq: 0 })]);
      const left = states.filter(([, state]) => state.count > 0);
      const write = () => sql.batch([dropStatesFrom(sql, accounts, height), putStates(sql, left, height)]);
      return commitStep(sql, progress, { write });
    });
  }
}
