import { promisify } from "node:util";
import { constants, gunzip } from "node:zlib";
import type { Operator } from "../../client/operator.ts";
import type { Block, BlockRange, IndexedEvent } from "../../events/event.ts";
import type { Checkpoint } from "../../proofs/checkpoint.ts";
import { encodeEvent, segmentFrame } from "../../proofs/encoding.ts";
import { ProofError, unpackPath } from "../../proofs/hash.ts";
import { elementsOf } from "../../proofs/json-elements.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { openSegment } from "../../proofs/segment-codec.ts";
import { verifyInclusion } from "../../proofs/segment-tree.ts";
import { requireOneIndexEach } from "../../proofs/unproved.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";
import type { Logger } from "../../runtime/log.ts";
import { backoffMs, pause, unlessAborted } from "../../runtime/waiting.ts";

/** The code of a reply that is too large to parse. */
export const FLOOD_STATUS = 413;

const MAX_UNPACKED_BYTES = 256 * 1024 * 1024;
// So much of a reply may be held as events before it is proved, and no segment is begun after it.
const HELD_BYTES = 8 * 1024 * 1024;
const RUNS_PER_COLLECTION = 32;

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
        const lies = error instanceof ProofError || (error as { code?: unknown }).code === FLOOD_STATUS;
        const problem = `peer ${peer.name}: ${messageOf(error)}`;
        // A peer that lies is not asked again; one that fails goes to the back.
        this.peers = [...this.peers.slice(1), ...(lies ? [] : [peer])];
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
      const segments: Block[][] = [];
      let bytes = 0;
      for (const json of elementsOf(await unpack(Buffer.from(data, "base64")))) {
        segments.push(this.check(from + segments.length, json, paths[segments.length]));
        bytes += json.length;
        if (from + segments.length === end || bytes > HELD_BYTES) break;
      }
      if (segments.length === 0) throw new ProofError("it sent no segment");
      return segments.flat();
    } catch (error) {
      throw error instanceof ProofError ? error : new ProofError("its segments cannot be read");
    }
  }

  private check(segment: number, json: Buffer, path: string | undefined): Block[] {
    const { height, segmentBlocks, segmentsRoot } = this.checkpoint;
    const first = segment * segmentBlocks + 1;
    const { times, runs } = openSegment(json);
    // A large segment is read twice, so that a false one never takes up memory as events.
    const held = json.length <= HELD_BYTES ? [...runs()] : undefined;
    const digest = digestOf(first, times, held ?? runs());
    verifyInclusion(digest, segment, height / segmentBlocks, unpackPath(path), segmentsRoot, nativeHash);
    const blocks = times.map((time, index): Block => ({ number: first + index, time, events: [] }));
    for (const run of held ?? runs())
      for (const event of run) (blocks[event.block_num - first] as Block).events.push(event);
    for (const { events } of blocks) requireOneIndexEach(events);
    return blocks;
  }
}

/** Into one buffer, of the size that gzip states at its end. Joining pieces would take twice the memory. */
function unpack(gzip: Buffer): Promise<Buffer> {
  const size = gzip.readUInt32LE(gzip.length - 4);
  if (size > MAX_UNPACKED_BYTES) throw new ProofError("its segments are too large");
  // Frees the copies that reading a large reply has left.
  if (size > HELD_BYTES) Bun.gc(true);
  return promisify(gunzip)(gzip, { maxOutputLength: size, chunkSize: size + constants.Z_MIN_CHUNK });
}

function digestOf(first: number, times: number[], runs: Iterable<IndexedEvent[]>): string {
  const [before, after] = segmentFrame(first, times);
  const hasher = new Bun.CryptoHasher("sha256").update(before);
  let count = 0;
  for (const events of runs) {
    hasher.update((count > 0 ? "," : "") + events.map(encodeEvent).join());
    // Left to itself, the collector lets garbage grow to a multiple of the large buffer that is being read.
    if (++count % RUNS_PER_COLLECTION === 0) Bun.gc(true);
  }
  return hasher.update(after).digest("hex");
}
