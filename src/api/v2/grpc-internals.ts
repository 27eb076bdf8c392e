// All that reaches behind grpc-js's public interface. Its version is pinned, and a test covers each of these.
import type { ServerHttp2Stream } from "node:http2";
import { type ServerInterceptingCallInterface as Call, Metadata } from "@grpc/grpc-js";

interface Internals {
  stream: ServerHttp2Stream;
  decoder: { write(data: Buffer): Buffer[] };
  deadlineTimer: Timer | null;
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

/** It keeps a timeout in 32 bits, so one of a month lands in the past and would end the call at once. */
export function ignoreOverflowedDeadline(call: Call): void {
  const { deadlineTimer } = internalsOf(call);
  if (deadlineTimer && Number(call.getDeadline()) < Date.now() - 1000) clearTimeout(deadlineTimer);
}
