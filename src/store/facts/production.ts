/*
 * A piece of block_production is its first block's place in the bucket, its number of blocks, and then for each block:
 *   one number: the producer's place among those of the piece, times 4, plus VESTS_CHANGED and HAS_TRANSACTIONS;
 *   the producer's name, if it is new to the piece;
 *   the change in the pay since the block before, if there is one.
 */
import type { BlockRange, Production } from "../../events/event.ts";
import { VarintReader, VarintWriter } from "../../runtime/varints.ts";
import type { Queryable, Statement } from "../connection.ts";
import { appendPieces, BUCKET_BLOCKS, bucketOf, readPieces } from "./pieces.ts";

const [HAS_TRANSACTIONS, VESTS_CHANGED] = [1, 2];

/** For consecutive blocks from `first`. */
export function recordProduction(sql: Queryable, first: number, blocks: readonly Production[]): Statement[] {
  const pieces = new Map<number, Buffer>();
  for (let start = 0; start < blocks.length; ) {
    const place = (first + start) % BUCKET_BLOCKS;
    const some = blocks.slice(start, start + BUCKET_BLOCKS - place);
    pieces.set(bucketOf(first + start), encodePiece(place, some));
    start += some.length;
  }
  const statements = [
    appendPieces(sql, "block_production", pieces),
    sql`delete from hardforks where block_num between ${first} and ${first + blocks.length - 1}`,
  ];
  for (let index = 0; index < blocks.length; index++) {
    const { hardfork } = blocks[index] as Production;
    if (hardfork > 0)
      statements.push(sql`insert into hardforks values (${first + index}, ${hardfork}) on conflict do nothing`);
  }
  return statements;
}

function encodePiece(place: number, blocks: readonly Production[]): Buffer {
  const writer = new VarintWriter();
  const producers = new Map<string, number>();
  let vests = 0;
  writer.unsigned(place);
  writer.unsigned(blocks.length);
  for (const { producer, producerVests, hasTransactions } of blocks) {
    const known = producers.get(producer);
    writer.unsigned(
      4 * (known ?? producers.size) +
        (producerVests === vests ? 0 : VESTS_CHANGED) +
        (hasTransactions ? HAS_TRANSACTIONS : 0),
    );
    if (known === undefined) {
      producers.set(producer, producers.size);
      writer.text(producer);
    }
    if (producerVests !== vests) writer.signed(producerVests - vests);
    vests = producerVests;
  }
  return writer.bytes;
}

/** For each block of the range; undefined where it was stored without, as by a catch-up or the first release. */
export async function readProduction(sql: Queryable, range: BlockRange): Promise<(Production | undefined)[]> {
  const [rows, hardforks] = await Promise.all([
    readPieces(sql, "block_production", range),
    sql<
      { block_num: number; hardfork: number }[]
    >`select * from hardforks where block_num between ${range.first} and ${range.last}`,
  ]);
  const blocks = new Array<Production | undefined>(range.last - range.first + 1).fill(undefined);
  for (const { bucket, pieces } of rows) {
    for (const reader = new VarintReader(pieces as Buffer); !reader.done; )
      decodePiece(reader, bucket * BUCKET_BLOCKS - range.first, blocks);
  }
  for (const { block_num, hardfork } of hardforks) Object.assign(blocks[block_num - range.first] ?? {}, { hardfork });
  return blocks;
}

function decodePiece(reader: VarintReader, bucketStart: number, blocks: (Production | undefined)[]): void {
  const producers: string[] = [];
  let producerVests = 0;
  const start = bucketStart + reader.unsigned();
  for (let index = start, end = start + reader.unsigned(); index < end; index++) {
    const code = reader.unsigned();
    if (code >> 2 === producers.length) producers.push(reader.text());
    if (code & VESTS_CHANGED) producerVests += reader.signed();
    if (index < 0 || index >= blocks.length) continue;
    blocks[index] = {
      producer: producers[code >> 2] as string,
      producerVests,
      hasTransactions: (code & HAS_TRANSACTIONS) > 0,
      hardfork: 0,
    };
  }
}
