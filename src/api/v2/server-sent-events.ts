import { type DescMessage, type Message, toJsonString } from "@bufbuild/protobuf";
import type { Requester } from "../limits/limits.ts";
import type { Outcomes } from "../outcomes.ts";
import { envelopeOf } from "./errors.ts";
import type { RpcMethod } from "./rpc-method.ts";

// Well within the idle timeouts of the server and of common proxies.
const HEARTBEAT_MS = 10_000;
const HEADERS = { "content-type": "text/event-stream", "cache-control": "no-cache", "x-accel-buffering": "no" };

// Live streams share their messages, so each is encoded once however many read it.
const frames = new WeakMap<Message, Buffer>();

function frameOf(schema: DescMessage, message: Message): Buffer {
  let frame = frames.get(message);
  if (!frame) {
    frame = Buffer.from(`id: ${(message as Message & { id: string }).id}\ndata: ${toJsonString(schema, message)}\n\n`);
    frames.set(message, frame);
  }
  return frame;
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
  let body: ReadableStreamDefaultController<Buffer>;
  let heartbeat: Timer | undefined;
  let open = true;
  const end = (): void => {
    clearInterval(heartbeat);
    if (open) body.close();
    open = false;
  };
  const send = (bytes: Buffer): void => void (open && body.enqueue(bytes));
  const { start, batches } = await rpc.open("rest", requester, parseResuming, end);
  const stream = new ReadableStream<Buffer>({
    start(controller) {
      body = controller;
      // A client that named no start learns one at once, so that it misses nothing if it reconnects before a message.
      send(Buffer.from(named ? ": open\n\n" : `: open\nid: ${start}\n\n`));
      heartbeat = setInterval(() => (controller.desiredSize ?? 0) > 0 && send(Buffer.from(": idle\n\n")), HEARTBEAT_MS);
    },
    async pull() {
      try {
        const { done, value } = await batches.next();
        if (done) return end();
        const parts = value.map((message) => frameOf(rpc.route.method.output, message));
        send(parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts));
      } catch (error) {
        send(Buffer.from(`event: error\ndata: ${JSON.stringify(envelopeOf(outcomes.refusal("rest", error)))}\n\n`));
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
