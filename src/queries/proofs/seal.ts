import { decodeCursor, encodeCursor } from "../../contract/cursor.ts";
import { invalid, RequestError } from "../../contract/errors.ts";
import { OP_TYPES } from "../../events/operations.ts";
import { ALL_TIME } from "../../events/time.ts";
import { type AccountProof, bucketOf, keyOf, leafOf, proveKey } from "../../proofs/account-tree.ts";
import type { SignedCheckpoint } from "../../proofs/checkpoint.ts";
import { EVENT_ID, type IdentifiedEvent } from "../../proofs/event-ids.ts";
import { ZERO_HASH } from "../../proofs/hash.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { packSegment } from "../../proofs/segment-codec.ts";
import type { SegmentTree } from "../../proofs/segment-tree.ts";
import type { Queryable } from "../../store/connection.ts";
import { readBlockTimes, readEventRuns } from "../../store/read/blocks.ts";
import { readPage } from "../../store/read/pages.ts";
import { readBucketRoots, readCheckpoints } from "../../store/seal/checkpoints.ts";
import { readBuckets, readStateBefore, readStatesAfter } from "../../store/seal/states.ts";
import { findEvent, identifyPage } from "../event-ids.ts";
import { TreeCache } from "./tree-cache.ts";

export interface ProvedPage {
  items: IdentifiedEvent[];
  previousHash: string;
  nextCursor: string | undefined;
}

export type NamedProof = AccountProof & { account: string };

/** The seal as one snapshot has it. */
export class Seal {
  constructor(
    private readonly sql: Queryable,
    /** Newest first. */
    readonly kept: readonly SignedCheckpoint[],
    private readonly cache: TreeCache,
  ) {}

  static async read(sql: Queryable, cache = new TreeCache()): Promise<Seal> {
    return new Seal(sql, await readCheckpoints(sql), cache);
  }

  /** The newest, unless a height is given. */
  checkpoint(height?: number): SignedCheckpoint {
    return this.find((checkpoint) => height === undefined || checkpoint.height === height);
  }

  withRoot(tree: "segmentsRoot" | "accountsRoot", root: string): SignedCheckpoint {
    return this.find((checkpoint) => checkpoint[tree] === root.trim().toLowerCase());
  }

  /** How many segments end at this height, which may be older than any kept checkpoint. */
  segmentsAt(field: string, height?: number): number {
    const { height: newest, segmentBlocks } = this.checkpoint();
    if (height === undefined) return newest / segmentBlocks;
    if (height === 0 || height % segmentBlocks !== 0)
      throw invalid(field, `expected a multiple of ${segmentBlocks}, the blocks in a segment`);
    if (height > newest)
      throw new RequestError("not-found", `block ${height} is not sealed; the newest checkpoint is at ${newest}`);
    return height / segmentBlocks;
  }

  segmentTree(): Promise<SegmentTree> {
    return this.cache.segments(this.sql, "events", this.segmentsAt("height"), this.checkpoint().segmentsRoot);
  }

  async proveAccounts(accounts: readonly string[], checkpoint: SignedCheckpoint): Promise<NamedProof[]> {
    const keys = accounts.map((account) => keyOf(account, nativeHash));
    const [top, states] = await Promise.all([
      this.cache.top(checkpoint.accountsRoot, () => readBucketRoots(this.sql, checkpoint.height)),
      readBuckets(this.sql, keys.map(bucketOf), checkpoint.height),
    ]);
    const buckets = Map.groupBy(
      states.map(([account, state]) => leafOf(account, state, nativeHash)),
      ({ key }) => bucketOf(key),
    );
    const stateOf = new Map(states);
    return keys.map((key, index) => ({
      account: accounts[index] as string,
      state: stateOf.get(accounts[index] as string),
      ...proveKey(key, buckets.get(bucketOf(key)) ?? [], top, nativeHash),
    }));
  }

  async page(
    account: string,
    { height }: SignedCheckpoint,
    cursor: string | undefined,
    limit: number,
  ): Promise<ProvedPage> {
    const before =
      cursor === undefined
        ? undefined
        : EVENT_ID.test(cursor)
          ? await findEvent(this.sql, "cursor", cursor, account)
          : decodeCursor(account, cursor);
    const events = await readPage(
      this.sql,
      { first: 1, last: height },
      { account, types: OP_TYPES, period: ALL_TIME, before, limit },
    );
    const items = await identifyPage(this.sql, events, before);
    const oldest = items.at(-1);
    if (!oldest) return { items, previousHash: ZERO_HASH, nextCursor: undefined };
    const position = { block: oldest.block_num, seq: oldest.block_seq };
    const { head, count } = await readStateBefore(this.sql, account, position);
    return { items, previousHash: head, nextCursor: count > 0 ? encodeCursor(account, position) : undefined };
  }

  statesAfter(account: string, height: number, limit: number) {
    return readStatesAfter(this.sql, account, height, limit);
  }

  async *packed(segment: number): AsyncGenerator<string> {
    const { segmentBlocks } = this.checkpoint();
    const range = { first: segment * segmentBlocks + 1, last: (segment + 1) * segmentBlocks };
    yield* packSegment(await readBlockTimes(this.sql, range), readEventRuns(this.sql, range));
  }

  private find(matches: (checkpoint: SignedCheckpoint) => boolean): SignedCheckpoint {
    const found = this.kept.find(matches);
    if (found) return found;
    const [newest, oldest] = [this.kept[0], this.kept.at(-1)];
    const kept =
      newest && `those kept are every ${newest.segmentBlocks} blocks from ${oldest?.height} to ${newest.height}`;
    throw new RequestError("not-found", kept ? `no such checkpoint; ${kept}` : "nothing is sealed yet");
  }
}
