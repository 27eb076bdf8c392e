import { invalid, RequestError } from "../contract/errors.ts";
import { required, selectOne } from "../contract/request.ts";
import { type Block, type BlockRange, TRANSACTION_ID } from "../events/event.ts";
import { countBlocks, formatRange } from "../events/ranges.ts";
import { readBlockEvents, readStoredBlocks, readTransaction } from "../store/read/blocks.ts";
import type { Reader } from "../store/read/reader.ts";
import type { Window } from "../store/read/window.ts";
import type { Completeness } from "./completeness.ts";

const MAX_BLOCKS = 100;

/** All of it must be in the window: a part must not pass for the whole. */
export function servedRange(completeness: Completeness, window: Window, first: number, last: number): BlockRange {
  if (first > last) throw invalid("from", "it is after to");
  if (first >= Math.max(1, window.first) && last <= window.last) return { first, last };
  for (const block of [first, last]) completeness.requireBlock(window, block);
  const served = window.last > 0 ? `blocks ${formatRange(window)} are` : "nothing is";
  throw new RequestError("not-found", `block ${first < window.first ? first : last} is not served; ${served}`);
}

export type ServedBlock = Block & { irreversible: boolean };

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
    return this.reader.snapshot(async (sql, window) => {
      const served = ranges.map(({ first, last }) => servedRange(this.completeness, window, first, last));
      const blocks = (await Promise.all(served.map((range) => readStoredBlocks(sql, range)))).flat();
      return blocks.map((block) => ({ ...block, irreversible: block.number <= window.irreversible }));
    }, signal);
  }

  async one(height: number | undefined, signal: AbortSignal): Promise<ServedBlock> {
    return (await this.ranges([{ from: required("height", height), to: height }], signal))[0] as ServedBlock;
  }

  async transaction({ id, height, index }: { id?: string; height?: number; index?: number }, signal: AbortSignal) {
    selectOne({ id, height });
    if ((height === undefined) !== (index === undefined)) throw invalid("index", "it goes with height");
    return this.reader.snapshot(async (sql, window) => {
      const events =
        height === undefined
          ? await readTransaction(sql, window, parseTransactionId(id as string))
          : (await readBlockEvents(sql, servedRange(this.completeness, window, height, height))).filter(
              (event) => event.trx_in_block === index,
            );
      const [first] = events;
      if (first)
        return {
          id: first.trx_id ?? "",
          height: first.block_num,
          events,
          irreversible: first.block_num <= window.irreversible,
        };
      if (height === undefined) this.completeness.requireWhole(window);
      throw new RequestError("not-found", `no wallet event of that transaction is served, up to block ${window.last}`);
    }, signal);
  }
}

function parseTransactionId(typed: string): string {
  const id = typed.trim().toLowerCase();
  if (TRANSACTION_ID.test(id)) return id;
  throw invalid("id", "expected 40 hex digits");
}
