// Nothing is given out here until it has been checked against what the trusted keys have signed.
import type { Block, BlockRange } from "../../events/event.ts";
import type { Books } from "../../proofs/books.ts";
import { decodeFacts, requireFit, type SegmentFacts } from "../../proofs/facts-codec.ts";
import { ProofError } from "../../proofs/hash.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import { openSegment } from "../../proofs/segment-codec.ts";
import { requireOneIndexEach } from "../../proofs/unproved.ts";
import { digestOfEvents, digestOfFacts } from "./segment-digest.ts";
import type { SignedSeries } from "./signed-series.ts";
import { HELD_BYTES, reading, type Source } from "./source.ts";
import type { Suppliers } from "./suppliers.ts";

const WAY_OUT = "(LEDGER_ENABLED=false loads the events without them)";

/** Whole segments. Where there are facts, each block has its `production`. */
export interface Delivery {
  blocks: Block[];
  facts: SegmentFacts[];
}

/** The segments that cover the range, a reply at a time. The next is on its way while one is stored. */
export async function* downloadBlocks(
  events: SignedSeries,
  { first, last }: BlockRange,
  facts?: FactDownload,
): AsyncGenerator<Delivery> {
  const size = events.segmentBlocks;
  const end = Math.ceil(last / size);
  async function fetchChecked(source: Source, from: number): Promise<Delivery> {
    const { segments, file } = await events.fetch(source, from, end, (json, segment, requireSigned) =>
      toBlocks(json, segment * size + 1, requireSigned),
    );
    const delivered: SegmentFacts[] = [];
    for (const [index, blocks] of facts ? segments.entries() : []) {
      const own = await (facts as FactDownload).of(from + index, end);
      await reading("segments", file, async () => requireFit(blocks, own));
      for (const [place, block] of blocks.entries()) block.production = own.production[place];
      delivered.push(own);
    }
    return { blocks: segments.flat(), facts: delivered };
  }
  const ask = (from: number): Promise<Delivery> =>
    events.suppliers.ask(`the blocks from ${from * size + 1}`, (source) => fetchChecked(source, from));

  let segment = Math.floor((first - 1) / size);
  for (let next: Promise<Delivery> | undefined = ask(segment); next; ) {
    const delivery: Delivery = await next;
    segment += delivery.blocks.length / size;
    next = segment < end ? ask(segment) : undefined;
    next?.catch(() => {});
    yield delivery;
  }
}

export class FactDownload {
  private held = { from: 0, texts: [] as Buffer[] };

  constructor(private readonly facts: SignedSeries) {}

  /** Those up to `end` come with it, as far as one reply goes. */
  async of(segment: number, end: number): Promise<SegmentFacts> {
    const { facts } = this;
    if (!this.held.texts[segment - this.held.from]) {
      const what = `the ledger's facts from block ${segment * facts.segmentBlocks + 1} ${WAY_OUT}`;
      const { segments } = await facts.suppliers.ask(what, (source) =>
        facts.fetch(source, segment, end, (text, _, requireSigned) => {
          requireSigned(digestOfFacts(text));
          return text;
        }),
      );
      this.held = { from: segment, texts: segments };
    }
    return decodeFacts(String(this.held.texts[segment - this.held.from]));
  }
}

export function downloadGenesis(suppliers: Suppliers, { genesisDigest }: Books): Promise<Buffer> {
  return suppliers.ask(`the genesis accounts ${WAY_OUT}`, async (source) => {
    const { text, file = "its genesis" } = await source.genesis();
    if (nativeHash(text) !== genesisDigest) throw new ProofError(`${file} is not the one that was signed`);
    return text;
  });
}

function toBlocks(json: Buffer, first: number, requireSigned: (digest: string) => void): Block[] {
  const { times, runs } = openSegment(json);
  // A large segment is read twice, so that a false one never takes up memory as events.
  const held = json.length <= HELD_BYTES ? [...runs()] : undefined;
  requireSigned(digestOfEvents(first, times, held ?? runs()));
  const blocks = times.map(
    (time, index): Block => ({ number: first + index, time, events: [], production: undefined }),
  );
  for (const run of held ?? runs())
    for (const event of run) (blocks[event.block_num - first] as Block).events.push(event);
  for (const { events } of blocks) if (events.length > 1) requireOneIndexEach(events);
  return blocks;
}
