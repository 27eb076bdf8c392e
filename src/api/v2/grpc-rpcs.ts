import { Metadata, type Server } from "@grpc/grpc-js";
import { isLarge, LargeMessages } from "./grpc-large-messages.ts";
import { addStream, addUnary, parseRequest, pathOf, type Replies, send } from "./grpc-methods.ts";
import type { Guards, RpcMethod } from "./rpc-method.ts";
import { encodeStreamed } from "./stream-encoding.ts";

// Streams share a message's pieces, so those are joined once too.
const joined = new WeakMap<Uint8Array[], Uint8Array>();

function whole(pieces: Uint8Array[]): Uint8Array {
  if (pieces.length === 1) return pieces[0] as Uint8Array;
  return joined.getOrInsertComputed(pieces, () => Buffer.concat(pieces));
}

/** Serves the rpcs of the v2 API. */
export function addRpcs(server: Server, rpcs: readonly RpcMethod[], { limits }: Guards): void {
  const large = new LargeMessages(limits.deadlineMs);
  for (const rpc of rpcs) {
    const { method } = rpc.route;
    if (method.methodKind === "unary") {
      addUnary(server, pathOf(method), async (request, { requester }) => {
        const bytes = (await rpc.call("grpc", requester, () => parseRequest(method.input, request))).binary();
        limits.chargeReply(requester.client, bytes.length);
        return bytes;
      });
      continue;
    }
    addStream<Replies>(server, pathOf(method), "serverStream", async (replies, call) => {
      const parse = () => parseRequest(method.input, replies.request);
      const { start, batches, tookPiece } = await rpc.open("grpc", call.requester, parse, () => call.drop());
      replies.sendMetadata(Metadata.fromHttp2Headers({ "last-event-id": start }));
      for await (const batch of batches) {
        for (const message of batch) {
          if (replies.destroyed) return;
          const bytes = whole(await encodeStreamed(method.output, message, "binary"));
          await (isLarge(bytes) ? large.send(replies, bytes, tookPiece) : send(replies, bytes));
          tookPiece();
        }
      }
    });
  }
}
