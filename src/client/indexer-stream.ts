import { createParser } from "eventsource-parser";
import type { OpType } from "../events/operations.ts";
import { splitCredentials } from "./credentials.ts";
import { failure, replyFailure, type WalletHistoryError, withoutUrl } from "./errors.ts";
import type { Transport } from "./rpc.ts";
import type { Run } from "./source.ts";
import type { StreamMessage, StreamPlace } from "./stream-place.ts";

const ROUTE = "/v2/availability/stream/accounts";

export interface StreamRequest {
  accounts: readonly string[];
  types: readonly OpType[];
  /** It is moved on as messages arrive. */
  place: StreamPlace;
  silenceMs: number;
  /** Whether a server that sends heartbeats, but no blocks, counts as silent. */
  needsBlocks: boolean;
  signal: AbortSignal | undefined;
}

interface Failure {
  error: { message: string; status?: string };
}

/** One connection to an indexer's stream. It ends only by an error. */
export async function* readStream(
  { fetch }: Transport,
  indexerUrl: string,
  { accounts, types, place, silenceMs, needsBlocks, signal }: StreamRequest,
): AsyncGenerator<Run> {
  const connection = new AbortController();
  const close = (): void => connection.abort();
  signal?.addEventListener("abort", close);
  let silentMs = 0;
  // Only the time spent waiting counts, so a slow reader is not taken for a silent server.
  async function hear<Heard>(listen: () => Promise<Heard>, otherwise: string): Promise<Heard> {
    const [started, timer] = [performance.now(), setTimeout(close, Math.max(0, silenceMs - silentMs))];
    try {
      return await listen();
    } catch (error) {
      const message = connection.signal.aborted ? `the stream was silent for ${silenceMs} ms` : otherwise;
      throw failure("disconnected", message, { cause: withoutUrl(error) });
    } finally {
      clearTimeout(timer);
      silentMs += performance.now() - started;
    }
  }

  try {
    signal?.throwIfAborted();
    const { url, headers } = splitCredentials(indexerUrl.replace(/\/*(?=[?#]|$)/, ROUTE));
    const init = {
      method: "POST",
      headers: { "content-type": "application/json", ...headers },
      body: JSON.stringify({ accounts, opTypes: types.join(), lastEventId: place.lastEventId }),
      signal: connection.signal,
    };
    const response = await hear(() => fetch(url, init), "no reply");
    if (!response.ok || !response.body || !response.headers.get("content-type")?.startsWith("text/event-stream"))
      throw refusalOf(response.status, await hear(() => response.json(), "").catch(() => undefined));

    const messages: (StreamMessage | Failure)[] = [];
    const parser = createParser({
      // A stream that was given no start names it first, in an id without data.
      onId: (id) => {
        if (place.lastEventId === undefined) place.add({ id, completeBlock: Number(id) });
      },
      onEvent: ({ data }) => messages.push(JSON.parse(data)),
    });
    const [reader, decoder] = [response.body.getReader(), new TextDecoder()];
    for (;;) {
      const { done, value } = await hear(() => reader.read(), "the stream was cut");
      if (done) throw failure("disconnected", "the stream ended");
      parser.feed(decoder.decode(value, { stream: true }));
      if (messages.length > 0 || !needsBlocks) silentMs = 0;
      let told: string | undefined;
      for (const message of messages.splice(0)) {
        if ("error" in message) told = message.error.message;
        else place.add(message);
      }
      const run = place.take();
      if (run) yield run;
      if (told) throw replyFailure(response.status, { message: told });
    }
  } finally {
    signal?.removeEventListener("abort", close);
    close();
  }
}

function refusalOf(status: number, reply: Partial<Failure> | undefined): WalletHistoryError {
  // Only the API's own errors have a status.
  const told = reply?.error?.status ? reply.error.message : undefined;
  if (told && reply?.error?.status === "INVALID_ARGUMENT") return failure("malformed", told);
  if (status >= 500 || status === 429 || status === 408) return replyFailure(status, { message: told });
  return failure("no-stream", `the indexerUrl gives no stream at ${ROUTE}: ${told ?? `HTTP ${status}`}`);
}
