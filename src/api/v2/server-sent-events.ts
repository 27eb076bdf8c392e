import { isAscii } from "node:buffer";
import type { DescMessage, Message } from "@bufbuild/protobuf";
import type { Requester } from "../limits/limits.ts";
import type { Outcomes } from "../outcomes.ts";
import { envelopeOf } from "./errors.ts";
import type { RpcMethod } from "./rpc-method.ts";
import { encodeStreamed } from "./stream-encoding.ts";

// Well within the idle timeouts of the server and of common proxies.
const HEARTBEAT_MS = 10_000;
const HEADERS = {
  "content-type": "text/event-stream; charset=utf-8",
  "cache-control": "no-cache",
  "x-accel-buffering": "no",
};

const FRAME_END = Buffer.from("\n\n");

// JSON leaves these as they are, but Python, among others, ends a line at each.
const LINE_BREAKS = /[\u0085\u2028\u2029]/g;

function onOneLine(json: Uint8Array): Uint8Array {
  const bytes = Buffer.from(json.buffer, json.byteOffset, json.length);
  if (isAscii(bytes)) return bytes;
  return Buffer.from(
    bytes.toString().replace(LINE_BREAKS, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

// Live streams share their messages, so each is framed once however many read it.
const frames = new WeakMap<Message, Promise<Uint8Array[]>>();

function frameOf(schema: DescMessage, message: Message): Promise<Uint8Array[]> {
  return frames.getOrInsertComputed(message, async () => {
    const data = (await encodeStreamed(schema, message, "json")).map(onOneLine);
    const pieces = [Buffer.from(`id: ${(message as Message & { id: string }).id}\ndata: `), ...data, FRAME_END];
    return data.length === 1 ? [Buffer.concat(pieces)] : pieces;
  });
}

/** One chunk for a batch, unless it has a crowded block: that waits here in shared pieces, not copied into each socket. */
async function chunksOf(schema: DescMessage, batch: readonly Message[]): Promise<Uint8Array[]> {
  const pieces = (await Promise.all(batch.map((message) => frameOf(schema, message)))).flat();
  return pieces.length === batch.length && pieces.length > 1 ? [Buffer.concat(pieces)] : pieces;
}

export async function serveEvents(
  rpc: RpcMethod,
  request: Request,
  requester: Requester,
  parse: () => Message,
  outcomes: Outcomes,
): Promise<Response> {
  const lastEventId = request.headers.get("last-event-id");
  let named = false;
  const parseResuming = (): Message => {
    const parsed: Message & { from?: number; lastEventId?: string } = Object.assign(
      parse(),
      lastEventId ? { lastEventId } : {},
    );
    named = parsed.from !== undefined || Boolean(parsed.lastEventId);
    return parsed;
  };
  let body: ReadableStreamDefaultController<Uint8Array>;
  let unsent: Uint8Array[] = [];
  let heartbeat: Timer | undefined;
  let open = true;
  const end = (): void => {
    clearInterval(heartbeat);
    if (open) body.close();
    open = false;
  };
  const send = (bytes: Uint8Array): void => void (open && body.enqueue(bytes));
  const { start, batches, tookPiece } = await rpc.open("rest", requester, parseResuming, end);
  const stream = new ReadableStream<Uint8Array>({
    start(controller) {
      body = controller;
      // A client that named no start learns one at once, so that it misses nothing if it reconnects before a message.
      send(Buffer.from(named ? ": open\n\n" : `: open\nid: ${start}\n\n`));
      const isIdle = (): boolean => unsent.length === 0 && (controller.desiredSize ?? 0) > 0;
      heartbeat = setInterval(() => isIdle() && send(Buffer.from(": idle\n\n")), HEARTBEAT_MS);
    },
    async pull() {
      try {
        if (unsent.length > 0) {
          tookPiece();
        } else {
          const { done, value } = await batches.next();
          if (done) return end();
          unsent = await chunksOf(rpc.route.method.output, value);
        }
        send(unsent.shift() as Uint8Array);
      } catch (error) {
        const data = onOneLine(Buffer.from(JSON.stringify(envelopeOf(outcomes.refusal("rest", error)))));
        send(Buffer.concat([Buffer.from("event: error\ndata: "), data, FRAME_END]));
        end();
      }
    },
    cancel() {
      open = false;
      end();
      void batches.return(undefined);
    },
  });
  return new Response(stream, { headers: HEADERS });
}
