// All that reaches behind grpc-js's public interface. Its version is pinned, and a test covers each of these.
import type { ServerHttp2Stream } from "node:http2";
import { type ServerInterceptingCallInterface as Call, Metadata } from "@grpc/grpc-js";
import { BaseServerInterceptingCall } from "@grpc/grpc-js/build/src/server-interceptors.js";

interface Internals {
  stream: ServerHttp2Stream;
  decoder: { write(data: Buffer): Buffer[] };
}

const internalsOf = (call: Call): Internals => call as unknown as Internals;

const ACCEPTED_ENCODINGS = Metadata.fromHttp2Headers({ "grpc-accept-encoding": "identity,deflate,gzip" });

/** grpc-js can end a call only with a status, which waits behind whatever is unread. A reset needs the stream. */
export function streamOf(call: Call): ServerHttp2Stream {
  return internalsOf(call).stream;
}

/** Its own refusals, as of an unknown compression, pass no interceptor and lack the header that gRPC prescribes. */
export function onEveryStatus(call: Call, sent: () => void): void {
  const sendStatus = call.sendStatus.bind(call);
  call.sendStatus = (status) => {
    sendStatus(streamOf(call).headersSent ? status : { ...status, metadata: ACCEPTED_ENCODINGS });
    sent();
  };
}

/** It unpacks all the messages of a packet at once, and thousands fit in one. The error becomes the call's status. */
export function limitMessagesAtOnce(call: Call, max: number): void {
  const { decoder } = internalsOf(call);
  const write = decoder.write.bind(decoder);
  decoder.write = (data) => {
    const messages = write(data);
    if (messages.length > max) throw new Error("invalid request: too many messages at once");
    return messages;
  };
}

const UNIT_MS: Record<string, number> = { H: 3_600_000, M: 60_000, S: 1000 };

/** It keeps a timeout in 32 bits, so one of a month would wrap round and end the call early. */
function ignoreLongTimeouts(): void {
  const calls = BaseServerInterceptingCall.prototype as unknown as { handleTimeoutHeader(header: string): void };
  const { handleTimeoutHeader } = calls;
  calls.handleTimeoutHeader = function (header) {
    const [, count, unit = ""] = /(\d{1,8})\s*([HMS])/.exec(header) ?? [];
    if (!(Number(count) * (UNIT_MS[unit] ?? 0) >= 2 ** 31)) handleTimeoutHeader.call(this, header);
  };
}

ignoreLongTimeouts();
