import { create } from "@bufbuild/protobuf";
import { BLURT, parseAmount } from "../../../events/amounts.ts";
import type { Block, IndexedEvent } from "../../../events/event.ts";
import { formatTime } from "../../../events/time.ts";
import {
  type AvailabilityService,
  StreamedActivitySchema,
  StreamedBlockSchema,
  StreamedEventSchema,
} from "../../../generated/v2/wallet/v2/availability_pb.ts";
import { WalletEventSchema } from "../../../generated/v2/wallet/v2/common_pb.ts";
import type { IdentifiedEvent } from "../../../proofs/event-ids.ts";
import type { ServedBlock } from "../../../queries/chain/blocks.ts";
import { identify } from "../../../queries/event-ids.ts";
import type { Queries } from "../../../queries/queries.ts";
import type { Progress } from "../../../queries/streams/readings.ts";
import type { Stream } from "../../../queries/streams/streams.ts";
import type { Implementation } from "../rpc-method.ts";
import { inSlices } from "../stream-encoding.ts";
import { renderEvent, renderHeight } from "./render.ts";

function renderBlock({ number, time, events, irreversible, nextSeq }: ServedBlock) {
  return {
    height: BigInt(number),
    time: formatTime(time),
    events: identify(events, "oldest first").map(renderEvent),
    irreversible,
    nextSeq,
  };
}

/** An operation's further fields are kept with its first event. */
function renderEscrow({ op_type, op_in_trx, extra }: IndexedEvent) {
  if (!op_type.startsWith("escrow_") || !extra) return [];
  const { escrow_id, agent, who, approve, fee } = JSON.parse(extra);
  return [{ opInTrx: op_in_trx, escrowId: escrow_id, agent, who, approve, fee: parseAmount(fee, BLURT) }];
}

/** Live streams are handed the same objects, so they share one message for each. */
function once<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new WeakMap<Key, Value>();
  return (key) => made.get(key) ?? (made.set(key, make(key)).get(key) as Value);
}

const blockMessage = once(async (block: Block) => {
  const slices = await inSlices(identify(block.events, "oldest first"), (events) =>
    events.map((event) => create(WalletEventSchema, renderEvent(event))),
  );
  const outline = renderBlock({ ...block, events: [], irreversible: true });
  return create(StreamedBlockSchema, { id: String(block.number), block: { ...outline, events: slices.flat() } });
});
const eventMessage = once((event: IdentifiedEvent) =>
  create(StreamedEventSchema, { id: event.id, event: renderEvent(event) }),
);

const activityMessage = once((item: IdentifiedEvent | Progress) => {
  if ("completeBlock" in item) return create(StreamedActivitySchema, { id: String(item.completeBlock), ...item });
  const { id, event } = eventMessage(item);
  return create(StreamedActivitySchema, { id, event });
});

export function availabilityService({ blocks, streams }: Queries): Implementation<typeof AvailabilityService> {
  return {
    getBlock: async (request, signal) => renderBlock(await blocks.one(request, signal)),
    getBlockRange: async (range, signal) => ({ blocks: (await blocks.ranges([range], signal)).map(renderBlock) }),
    getBlockRanges: async ({ ranges }, signal) => ({ blocks: (await blocks.ranges(ranges, signal)).map(renderBlock) }),
    async getTransaction(request, signal) {
      const found = await blocks.transaction(request, signal);
      return {
        ...renderHeight(found),
        events: found.events.map(renderEvent),
        escrows: found.events.flatMap(renderEscrow),
      };
    },
    streamBlocks: async (request, signal) => renderStream(await streams.openBlocks(request, signal), blockMessage),
    streamEvents: async (request, signal) => renderStream(await streams.openEvents(request, signal), eventMessage),
    streamAccounts: async (request, signal) =>
      renderStream(await streams.openAccounts(request, signal), activityMessage),
  };
}

function renderStream<Item, Message>(
  { start, batches }: Stream<Item>,
  render: (item: Item) => Message | Promise<Message>,
): Stream<Message> {
  return {
    start,
    async *batches(signal) {
      for await (const batch of batches(signal)) yield await Promise.all(batch.map(render));
    },
  };
}
