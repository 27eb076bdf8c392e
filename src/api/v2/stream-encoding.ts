import { setImmediate } from "node:timers/promises";
import { create, type DescMessage, isMessage, type Message, toBinary, toJsonString } from "@bufbuild/protobuf";
import { BinaryWriter, WireType } from "@bufbuild/protobuf/wire";
import {
  type Block,
  BlockSchema,
  type StreamedBlock,
  StreamedBlockSchema,
} from "../../generated/v2/wallet/v2/availability_pb.ts";
import { WalletEventSchema } from "../../generated/v2/wallet/v2/common_pb.ts";

export type Format = "json" | "binary";

/** A few milliseconds of work. */
const EVENTS_PER_SLICE = 250;

// Live streams share their messages, so each is encoded once however many read it.
const encodings = {
  json: new WeakMap<Message, Promise<Uint8Array[]>>(),
  binary: new WeakMap<Message, Promise<Uint8Array[]>>(),
};

/** Converts events a slice at a time, and lets other requests in between. */
export async function inSlices<Event, Result>(
  events: readonly Event[],
  convert: (slice: Event[]) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < events.length; start += EVENTS_PER_SLICE) {
    if (start > 0) await setImmediate();
    results.push(convert(events.slice(start, start + EVENTS_PER_SLICE)));
  }
  return results;
}

/** The bytes of a stream's message. A crowded block is the only one without a limit on its size, and comes in pieces. */
export function encodeStreamed(schema: DescMessage, message: Message, format: Format): Promise<Uint8Array[]> {
  return encodings[format].getOrInsertComputed(message, async () => {
    if (isMessage(message, StreamedBlockSchema) && message.block && message.block.events.length > EVENTS_PER_SLICE)
      return (format === "json" ? blockAsJson : blockAsBinary)(message, message.block);
    return [format === "json" ? Buffer.from(toJsonString(schema, message)) : toBinary(schema, message)];
  });
}

async function blockAsJson(message: StreamedBlock, block: Block): Promise<Uint8Array[]> {
  // One empty event marks the place of them all.
  const outline = { ...message, block: { ...block, events: [create(WalletEventSchema)] } };
  const [before, after] = toJsonString(StreamedBlockSchema, outline).split("{}") as [string, string];
  const slices = await inSlices(block.events, (events) =>
    Buffer.from(events.map((event) => `,${toJsonString(WalletEventSchema, event)}`).join("")),
  );
  const withoutFirstComma = slices.map((slice, index) => (index === 0 ? slice.subarray(1) : slice));
  return [Buffer.from(before), ...withoutFirstComma, Buffer.from(after)];
}

// A message's fields may come in any order, and a list's items in several runs.
async function blockAsBinary(message: StreamedBlock, block: Block): Promise<Uint8Array[]> {
  const fields = [
    toBinary(BlockSchema, { ...block, events: [] }),
    ...(await inSlices(block.events, (events) => toBinary(BlockSchema, create(BlockSchema, { events })))),
  ];
  const before = new BinaryWriter()
    .raw(toBinary(StreamedBlockSchema, { ...message, block: undefined }))
    .tag(StreamedBlockSchema.field.block.number, WireType.LengthDelimited)
    .uint32(fields.reduce((total, { length }) => total + length, 0));
  return [before.finish(), ...fields];
}
