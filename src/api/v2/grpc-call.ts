import { constants, type ServerHttp2Stream } from "node:http2";
import {
  type Metadata,
  ServerInterceptingCall,
  type ServerInterceptingCallInterface,
  type ServerInterceptor,
  type StatusObject,
} from "@grpc/grpc-js";
import { RequestError } from "../../contract/errors.ts";
import type { Requester } from "../limits/limits.ts";
import { GRPC_CODES } from "./errors.ts";
import { limitMessagesAtOnce, onEveryStatus, streamOf } from "./grpc-internals.ts";
import type { Guards } from "./rpc-method.ts";

// A second message is left for grpc-js to refuse. Only reflection takes more.
const MESSAGES_AT_ONCE = { single: 2, streamed: 32 };

const calls = new WeakMap<Metadata, GrpcCall>();

/** Puts each call under the limits from its headers on. A handler runs only once the request has ended. */
export function guardCalls(guards: Guards): ServerInterceptor {
  return ({ requestStream }, inner) =>
    new ServerInterceptingCall(inner, {
      start: (listen) =>
        listen({
          onReceiveMetadata(metadata, proceed) {
            limitMessagesAtOnce(inner, requestStream ? MESSAGES_AT_ONCE.streamed : MESSAGES_AT_ONCE.single);
            const call = new GrpcCall(inner, metadata, guards);
            calls.set(metadata, call);
            if (call.admit()) proceed(metadata);
          },
        }),
    });
}

export function callOf({ metadata }: { metadata: Metadata }): GrpcCall {
  return calls.get(metadata) as GrpcCall;
}

/** Who makes a call, and how long it may hold memory. */
export class GrpcCall {
  readonly requester: Requester;
  private readonly stream: ServerHttp2Stream;
  private hungUp: AbortController | undefined;
  private unread: Timer | undefined;

  constructor(
    private readonly inner: ServerInterceptingCallInterface,
    metadata: Metadata,
    private readonly guards: Guards,
  ) {
    this.stream = streamOf(inner);
    const headers = { get: (name: string) => metadata.get(name).join(",") || null };
    this.requester = guards.limits.requesterOf(inner.getConnectionInfo().remoteAddress ?? "", headers, this);
    onEveryStatus(inner, () => this.dropIfUnread());
  }

  /** Aborts when the call is over. Made on demand, since a quick answer never asks. */
  get signal(): AbortSignal {
    if (!this.hungUp) {
      this.hungUp = new AbortController();
      if (this.isOver) this.hungUp.abort();
      else this.stream.once("close", () => this.hungUp?.abort());
    }
    return this.hungUp.signal;
  }

  /** Whether the request may be read. If so, it has one deadline in which to end. */
  admit(): boolean {
    const { limits } = this.guards;
    try {
      const leave = limits.unfinished.begin(this.requester.client, (error) => this.cutOff(error));
      const late = setTimeout(() => this.cutOff(new RequestError("timeout", "request timed out")), limits.deadlineMs);
      const finish = (): void => {
        clearTimeout(late);
        leave();
      };
      this.stream.on("end", finish).on("close", finish);
      return true;
    } catch (error) {
      this.cutOff(error);
      return false;
    }
  }

  /** What the caller may be told of an error. */
  statusOf(error: unknown): Pick<StatusObject, "code" | "details"> {
    const { reason, message } = this.guards.outcomes.refusal("grpc", error);
    return { code: GRPC_CODES[reason], details: message.toWellFormed() };
  }

  /** Drops the call, and what is held for it, unless the client takes all of it within a deadline. */
  dropIfUnread(): void {
    if (this.unread || this.stream.destroyed) return;
    this.unread = setTimeout(() => this.drop(), this.guards.limits.deadlineMs).unref();
    this.stream.once("close", () => clearTimeout(this.unread));
  }

  drop(): void {
    this.stream.destroy();
  }

  /** Refuses a request that has not ended, and tells the client to send no more of it. */
  private cutOff(error: unknown): void {
    if (this.isOver) return;
    const hasReplied = this.stream.headersSent;
    this.inner.sendStatus(this.statusOf(error));
    this.stream.close(hasReplied ? constants.NGHTTP2_CANCEL : constants.NGHTTP2_NO_ERROR);
  }

  private get isOver(): boolean {
    return this.stream.destroyed || this.stream.closed;
  }
}
