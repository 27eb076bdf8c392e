import { create } from "@bufbuild/protobuf";
import { invalid, RequestError } from "../../../contract/errors.ts";
import { parseAccount, parseOpTypes, required, selectOne, splitList } from "../../../contract/request.ts";
import type { Block, IndexedEvent, WalletEvent } from "../../../events/event.ts";
import { OP_TYPES } from "../../../events/operations.ts";
import { formatTime } from "../../../events/time.ts";
import {
  type AvailabilityService,
  StreamedBlockSchema,
  StreamedEventSchema,
} from "../../../generated/v2/wallet/v2/availability_pb.ts";
import { parseTransactionId, readRanges, servedRange } from "../../../queries/blocks.ts";
import type { Completeness } from "../../../queries/completeness.ts";
import { formatStreamId, type Streams } from "../../../queries/streams.ts";
import { readBlockEvents, readTransaction } from "../../../store/read/blocks.ts";
import type { Reader } from "../../../store/read/reader.ts";
import type { Implementation } from "../endpoint.ts";
import { renderEvent } from "./render.ts";

function renderBlock({ number, time, events }: Block, irreversible: boolean) {
  return { height: BigInt(number), time: formatTime(time), events: events.map(renderEvent), irreversible };
}

/** Live streams are handed the same objects, so they share one message for each. */
function once<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => made.get(key) ?? (made.set(key, make(key)).get(key) as Value);
}

const blockMessage = once((block: Block) =>
  create(StreamedBlockSchema, { id: String(block.number), block: renderBlock(block, true) }),
);
const eventMessage = once((event: WalletEvent) =>
  create(StreamedEventSchema, {
    id: formatStreamId({ block: event.block_num, seq: event.block_seq + 1 }),
    event: renderEvent(event),
  }),
);

export function availabilityService(
  reader: Reader,
  streams: Streams,
  completeness: Completeness,
): Implementation<typeof AvailabilityService> {
  const blocksOf = (ranges: { from?: number; to?: number }[], signal: AbortSignal) =>
    reader.snapshot(async (sql, window) => {
      const blocks = await readRanges(sql, completeness, window, ranges);
      return { blocks: blocks.map((block) => renderBlock(block, block.number <= window.irreversible)) };
    }, signal);

  return {
    async getBlock({ height }, signal) {
      return (await blocksOf([{ from: required("height", height), to: height }], signal)).blocks[0] ?? {};
    },
    getBlockRange: (range, signal) => blocksOf([range], signal),
    getBlockRanges: ({ ranges }, signal) => blocksOf(ranges, signal),
    getTransaction: ({ id, height, index }, signal) =>
      reader.snapshot(async (sql, window) => {
        selectOne({ id, height });
        if ((height === undefined) !== (index === undefined)) throw invalid("index", "it goes with height");
        const events: IndexedEvent[] =
          height === undefined
            ? await readTransaction(sql, window, parseTransactionId(id as string))
            : (await readBlockEvents(sql, servedRange(completeness, window, height, height))).filter(
                (event) => event.trx_in_block === index,
              );
        const [first] = events;
        if (!first) {
          if (height === undefined) completeness.requireWhole(window);
          throw new RequestError(
            "not-found",
            `no wallet event of that transaction is served, up to block ${window.last}`,
          );
        }
        return {
          id: first.trx_id ?? "",
          height: BigInt(first.block_num),
          events: events.map(renderEvent),
          irreversible: first.block_num <= window.irreversible,
        };
      }, signal),

    async streamBlocks(request, opening) {
      const start = await streams.startOf(request, opening);
      if (start.seq > 0) throw invalid("last_event_id", "it is from a stream of events");
      return {
        start: formatStreamId(start),
        async *batches(signal) {
          for await (const blocks of streams.blocks(start.block, signal)) yield blocks.map(blockMessage);
        },
      };
    },
    async streamEvents(request, opening) {
      const account = request.account === undefined ? undefined : parseAccount(request.account);
      const types = parseOpTypes(splitList([request.opTypes ?? ""]), OP_TYPES);
      const start = await streams.startOf(request, opening);
      return {
        start: formatStreamId(start),
        async *batches(signal) {
          for await (const events of streams.events(start, { account, types }, signal)) yield events.map(eventMessage);
        },
      };
    },
  };
}
