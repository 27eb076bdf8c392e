import { promisify } from "node:util";
import { gunzip } from "node:zlib";
import type { Operator } from "../client/operator.ts";
import { FatalError, messageOf } from "../errors.ts";
import type { Block, BlockRange } from "../events/event.ts";
import type { Logger } from "../log.ts";
import type { Checkpoint } from "../proofs/checkpoint.ts";
import { encodeEvent, segmentDigest } from "../proofs/encoding.ts";
import { ProofError, unpackPath } from "../proofs/hash.ts";
import { nativeHash } from "../proofs/native-hash.ts";
import { type PackedSegment, unpackEvent } from "../proofs/segment-codec.ts";
import { verifyInclusion } from "../proofs/segment-tree.ts";
import { backoffMs, pause, unlessAborted } from "../waiting.ts";

const MAX_UNPACKED_BYTES = 256 * 1024 * 1024;

/** Downloads sealed segments from peers. None is given out until it has been checked against the checkpoint. */
export class SegmentDownload {
  private peers: Operator[];

  constructor(
    peers: readonly Operator[],
    private readonly checkpoint: Checkpoint,
    private readonly giveUpMs: number,
    private readonly log: Logger,
    private readonly signal: AbortSignal,
  ) {
    this.peers = [...peers];
  }

  /** The whole segments that cover the range, a reply at a time. The next is on its way while one is stored. */
  async *blocksOf({ first, last }: BlockRange): AsyncGenerator<Block[]> {
    const size = this.checkpoint.segmentBlocks;
    const end = Math.ceil(last / size);
    let segment = Math.floor((first - 1) / size);
    for (let next: Promise<Block[]> | undefined = this.fromAnyPeer(segment, end); next; ) {
      const blocks: Block[] = await next;
      segment += blocks.length / size;
      next = segment < end ? this.fromAnyPeer(segment, end) : undefined;
      next?.catch(() => {});
      yield blocks;
    }
  }

  private async fromAnyPeer(segment: number, end: number): Promise<Block[]> {
    const giveUpAt = Date.now() + this.giveUpMs;
    for (let faults = 1; ; faults++) {
      const peer = this.peers[0] as Operator;
      try {
        return await unlessAborted(this.fromPeer(peer, segment, end), this.signal);
      } catch (error) {
        this.signal.throwIfAborted();
        const problem = `peer ${peer.name}: ${messageOf(error)}`;
        // A peer that lies is not asked again; one that fails goes to the back.
        this.peers = [...this.peers.slice(1), ...(error instanceof ProofError ? [] : [peer])];
        if (this.peers.length === 0 || Date.now() > giveUpAt) {
          throw new FatalError(
            `no peer can supply the blocks from ${segment * this.checkpoint.segmentBlocks + 1}; ${problem}`,
          );
        }
        this.log.warn(problem);
        if (faults >= this.peers.length) await pause(backoffMs(faults), this.signal);
      }
    }
  }

  private async fromPeer(peer: Operator, from: number, end: number): Promise<Block[]> {
    const { height } = this.checkpoint;
    const { data = "", paths = [] } = await peer.get<{ data?: string; paths?: string[] }>("catchup/segments", {
      from,
      limit: end - from,
      height,
    });
    try {
      const json = await promisify(gunzip)(Buffer.from(data, "base64"), { maxOutputLength: MAX_UNPACKED_BYTES });
      const segments: PackedSegment[] = JSON.parse(json.toString());
      if (segments.length === 0) throw new ProofError("it sent no segment");
      return segments.flatMap((packed, index) => this.check(from + index, packed, paths[index]));
    } catch (error) {
      throw error instanceof ProofError ? error : new ProofError("its segments cannot be read");
    }
  }

  private check(segment: number, [times, rows]: PackedSegment, path: string | undefined): Block[] {
    const { height, segmentBlocks, segmentsRoot } = this.checkpoint;
    const first = segment * segmentBlocks + 1;
    const events = rows.map(unpackEvent);
    const digest = segmentDigest(first, times, events.map(encodeEvent), nativeHash);
    verifyInclusion(digest, segment, height / segmentBlocks, unpackPath(path), segmentsRoot, nativeHash);
    const blocks = times.map((time, index): Block => ({ number: first + index, time, events: [] }));
    for (const event of events) (blocks[event.block_num - first] as Block).events.push(event);
    return blocks;
  }
}
