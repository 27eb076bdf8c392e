import { invalid, RequestError } from "../../contract/errors.ts";
import { parseTransactionId, required, selectOne } from "../../contract/request.ts";
import type { Block, BlockRange, Position } from "../../events/event.ts";
import { countBlocks, formatRange } from "../../events/ranges.ts";
import type { Queryable } from "../../store/connection.ts";
import {
  measureBlocks,
  readBlockPage,
  readBlockTimes,
  readStoredBlocks,
  readTransaction,
  readTransactionAt,
} from "../../store/read/blocks.ts";
import type { Reader } from "../../store/read/reader.ts";
import type { Window } from "../../store/read/window.ts";
import type { Completeness } from "../completeness.ts";
import { identify, identifyCut } from "../event-ids.ts";
import { bulkSnapshot } from "./bulk.ts";

const MAX_BLOCKS = 100;
export const MAX_EVENTS = 2000;
const MAX_TEXT_BYTES = 1_000_000;

/** Whether these blocks may be loaded at once. A range that is named twice counts twice. */
export async function fitOneReply(sql: Queryable, ranges: readonly BlockRange[], most = MAX_EVENTS): Promise<boolean> {
  let [events, bytes] = [0, 0];
  for (const range of ranges) {
    const size = await measureBlocks(sql, range, most + 1 - events);
    events += size.events;
    bytes += size.bytes;
    if (events > most || bytes > (MAX_TEXT_BYTES * most) / MAX_EVENTS) return false;
  }
  return true;
}

/** The chain's limit on the size of a block bounds a page's bytes. A page that stops short has its ids already. */
export async function readPageOfBlock(
  sql: Queryable,
  from: Position,
  most = MAX_EVENTS,
): Promise<Block & { nextSeq?: number }> {
  const [events, [time]] = await Promise.all([
    readBlockPage(sql, from, most + 1),
    readBlockTimes(sql, { first: from.block, last: from.block }),
  ]);
  const [next] = events.splice(most);
  if (next) await identifyCut(sql, events, "oldest first");
  return { number: from.block, time: time as number, events, nextSeq: next?.block_seq };
}

/** All of it must be in the window: a part must not pass for the whole. */
export function servedRange(completeness: Completeness, window: Window, first: number, last: number): BlockRange {
  if (first > last) throw invalid("from", "it is after to");
  if (first >= Math.max(1, window.first) && last <= window.last) return { first, last };
  for (const block of [first, last]) completeness.requireBlock(window, block);
  const served = window.last > 0 ? `blocks ${formatRange(window)} are` : "nothing is";
  throw new RequestError("not-found", `block ${first < window.first ? first : last} is not served; ${served}`);
}

export type ServedBlock = Block & { irreversible: boolean; nextSeq?: number };

/** Blocks and transactions, by number or id. */
export class Blocks {
  constructor(
    private readonly reader: Reader,
    private readonly completeness: Completeness,
  ) {}

  async ranges(asked: readonly { from?: number; to?: number }[], signal: AbortSignal): Promise<ServedBlock[]> {
    if (asked.length === 0) throw invalid("ranges", "it is required");
    const ranges = asked.map(({ from, to }) => ({ first: required("from", from), last: required("to", to) }));
    if (countBlocks(ranges) > MAX_BLOCKS) throw invalid("range", `at most ${MAX_BLOCKS} blocks are given at once`);
    return bulkSnapshot(
      this.reader,
      async (sql, window) => {
        const served = ranges.map(({ first, last }) => servedRange(this.completeness, window, first, last));
        if (!(await fitOneReply(sql, served))) {
          throw new RequestError(
            "too-large",
            `the blocks hold more than ${MAX_EVENTS} events or ${MAX_TEXT_BYTES} bytes of text: ask for fewer, or page through one with availability/block and from_seq=0`,
          );
        }
        const blocks = (await Promise.all(served.map((range) => readStoredBlocks(sql, range)))).flat();
        return blocks.map((block) => ({ ...block, irreversible: block.number <= window.irreversible }));
      },
      signal,
    );
  }

  /** Only a caller that gives `fromSeq` expects a page. Any other gets the whole block or a refusal. */
  async one({ height, fromSeq }: { height?: number; fromSeq?: number }, signal: AbortSignal): Promise<ServedBlock> {
    const block = required("height", height);
    if (fromSeq === undefined) return (await this.ranges([{ from: block, to: block }], signal))[0] as ServedBlock;
    return bulkSnapshot(
      this.reader,
      async (sql, window) => {
        servedRange(this.completeness, window, block, block);
        return { ...(await readPageOfBlock(sql, { block, seq: fromSeq })), irreversible: block <= window.irreversible };
      },
      signal,
    );
  }

  async transaction({ id, height, index }: { id?: string; height?: number; index?: number }, signal: AbortSignal) {
    selectOne({ id, height });
    if ((height === undefined) !== (index === undefined)) throw invalid("index", "it goes with height");
    return bulkSnapshot(
      this.reader,
      async (sql, window) => {
        const events =
          height === undefined
            ? await readTransaction(sql, window, parseTransactionId("id", id as string))
            : await readTransactionAt(
                sql,
                servedRange(this.completeness, window, height, height).first,
                index as number,
              );
        const [first] = events;
        if (first)
          return {
            id: first.trx_id ?? "",
            height: first.block_num,
            events: identify(events, "oldest first"),
            irreversible: first.block_num <= window.irreversible,
          };
        if (height === undefined) this.completeness.requireWhole(window);
        throw new RequestError(
          "not-found",
          `no wallet event of that transaction is served, up to block ${window.last}`,
        );
      },
      signal,
    );
  }
}
