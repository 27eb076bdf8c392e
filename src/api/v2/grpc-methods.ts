import { type DescMessage, type DescMethod, fromBinary, type MessageShape } from "@bufbuild/protobuf";
import type { Server, ServerDuplexStream, ServerUnaryCall, ServerWritableStream, sendUnaryData } from "@grpc/grpc-js";
import { invalid } from "../../contract/errors.ts";
import { callOf, type GrpcCall } from "./grpc-call.ts";

export type Replies = ServerWritableStream<Buffer, Uint8Array>;
export type Exchange = ServerDuplexStream<Buffer, Uint8Array>;

export const pathOf = ({ parent, name }: DescMethod): string => `/${parent.typeName}/${name}`;

// Handlers take and give bytes: a request is parsed within the limits, and a reply may be remembered.
const unparsed = (bytes: Buffer): Buffer => bytes;
const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

// A client's stream has many messages waiting, so each must be far smaller than a single request may be.
const MAX_STREAMED_BYTES = 1024;

function small(bytes: Buffer): Buffer {
  if (bytes.length > MAX_STREAMED_BYTES) throw new Error("the message is too large");
  return bytes;
}

export function parseRequest<Schema extends DescMessage>(schema: Schema, bytes: Buffer): MessageShape<Schema> {
  try {
    return fromBinary(schema, bytes);
  } catch (error) {
    throw invalid("request", (error as Error).message);
  }
}

export function addUnary(
  server: Server,
  path: string,
  answer: (request: Buffer, call: GrpcCall) => Promise<Uint8Array>,
): void {
  async function handle(unary: ServerUnaryCall<Buffer, Uint8Array>, respond: sendUnaryData<Uint8Array>): Promise<void> {
    const call = callOf(unary);
    try {
      respond(null, await answer(unary.request, call));
      call.dropIfUnread();
    } catch (error) {
      respond(call.statusOf(error));
    }
  }
  server.register(path, handle, asBuffer, unparsed, "unary");
}

/** The call ends when `serve` does. */
export function addStream<Stream extends Replies | Exchange>(
  server: Server,
  path: string,
  kind: Stream extends Exchange ? "bidi" : "serverStream",
  serve: (stream: Stream, call: GrpcCall) => Promise<void>,
): void {
  async function handle(stream: Replies | Exchange): Promise<void> {
    const call = callOf(stream);
    try {
      await serve(stream as Stream, call);
      stream.end();
    } catch (error) {
      if (!stream.cancelled) stream.emit("error", call.statusOf(error));
    }
    call.dropIfUnread();
  }
  server.register(path, handle, asBuffer, kind === "bidi" ? small : unparsed, kind);
}

/** Resolves once the connection has taken the message, or the call is over. */
export function send(stream: Replies | Exchange, message: Uint8Array): Promise<void> {
  return new Promise((resolve) => {
    if (stream.destroyed) return resolve();
    const done = (): void => {
      stream.off("close", done);
      resolve();
    };
    stream.on("close", done).write(message, done);
  });
}
