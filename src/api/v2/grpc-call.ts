// gRPC's framing over one HTTP/2 stream. Connect's router does the same, but takes ten times what the stream itself does.
import { once } from "node:events";
import type { IncomingHttpHeaders, OutgoingHttpHeaders, ServerHttp2Stream } from "node:http2";
import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { type DescMessage, fromBinary, fromJsonString, type Message } from "@bufbuild/protobuf";
import { Code, ConnectError } from "@connectrpc/connect";
import { invalid, RequestError } from "../../contract/errors.ts";
import { codeOf } from "../../runtime/errors.ts";
import { MAX_BODY_BYTES } from "../limits/limits.ts";
import type { Format } from "./stream-encoding.ts";

const PREFIX_BYTES = 5;
const DECOMPRESSORS = new Map([
  ["gzip", gunzipSync],
  ["br", brotliDecompressSync],
]);

const CONTENT_TYPE = /^application\/grpc(?:\+proto|(\+json)(?:; ?charset=utf-?8)?)?$/i;

export function formatOf(contentType = ""): Format | undefined {
  const parts = CONTENT_TYPE.exec(contentType);
  return parts ? (parts[1] ? "json" : "binary") : undefined;
}

const tooLarge = (): RequestError =>
  new RequestError("too-large", `invalid request: the body is larger than ${MAX_BODY_BYTES} bytes`);

/** A call with one request. Replies are not compressed. */
export class GrpcCall {
  private hungUp: AbortController | undefined;

  constructor(
    private readonly stream: ServerHttp2Stream,
    private readonly headers: IncomingHttpHeaders,
    readonly format: Format,
  ) {}

  /** Aborts when the call is over. Made on demand, since a quick answer never asks. */
  get signal(): AbortSignal {
    if (!this.hungUp) {
      this.hungUp = new AbortController();
      if (this.isOver) this.hungUp.abort();
      else this.stream.once("close", () => this.hungUp?.abort());
    }
    return this.hungUp.signal;
  }

  /** Resolves once the request has ended or grown too large; never, if the client hangs up first. */
  receive(): Promise<Buffer> {
    return new Promise((resolve) => {
      const chunks: Buffer[] = [];
      let length = 0;
      const take = (chunk: Buffer): void => {
        chunks.push(chunk);
        length += chunk.length;
        if (length <= PREFIX_BYTES + MAX_BODY_BYTES) return;
        this.stream.off("data", take);
        resolve(Buffer.concat(chunks));
      };
      this.stream.on("data", take).on("end", () => resolve(Buffer.concat(chunks)));
    });
  }

  parse(schema: DescMessage, body: Buffer): Message {
    if (body.length > PREFIX_BYTES + MAX_BODY_BYTES) throw tooLarge();
    if (body.length < PREFIX_BYTES || body.readUInt32BE(1) !== body.length - PREFIX_BYTES)
      throw invalid("request", "expected exactly one message");
    try {
      const bytes = body[0] === 0 ? body.subarray(PREFIX_BYTES) : this.decompress(body.subarray(PREFIX_BYTES));
      if (this.format === "binary") return fromBinary(schema, bytes);
      return fromJsonString(schema, bytes.toString(), { ignoreUnknownFields: true });
    } catch (error) {
      if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge();
      throw invalid("request", (error as Error).message);
    }
  }

  /** The refusal that gRPC prescribes for a compression that the server lacks. */
  unknownEncoding(): ConnectError | undefined {
    const encoding = this.encoding;
    if (encoding === "identity" || DECOMPRESSORS.has(encoding)) return undefined;
    return new ConnectError(`grpc-encoding must be one of ${[...DECOMPRESSORS.keys()].join(", ")}`, Code.Unimplemented);
  }

  begin(headers?: OutgoingHttpHeaders): void {
    if (this.isOver || this.stream.headersSent) return;
    const all = { ":status": 200, "content-type": this.headers["content-type"], ...headers };
    this.stream.respond(all, { waitForTrailers: true });
  }

  /** Sends one message of a stream, piece by piece as the client takes them. Gives up if the call ends. */
  async send(pieces: readonly Uint8Array[], tookPiece: () => void): Promise<void> {
    const length = pieces.reduce((total, piece) => total + piece.length, 0);
    for (const [index, piece] of pieces.entries()) {
      if (this.isOver) return;
      if (index > 0) tookPiece();
      if (!this.stream.write(index === 0 ? framed(piece, length) : piece))
        await once(this.stream, "drain", { signal: this.signal }).catch(() => {});
    }
  }

  /** Ends the call with its only message, with an error, or with neither. */
  end(outcome?: Uint8Array | ConnectError): void {
    if (this.isOver) return;
    const failed = outcome instanceof ConnectError;
    const trailers = failed
      ? { "grpc-status": `${outcome.code}`, "grpc-message": encodeURIComponent(outcome.rawMessage.toWellFormed()) }
      : { "grpc-status": "0" };
    this.begin();
    this.stream.once("wantTrailers", () => this.isOver || this.stream.sendTrailers(trailers));
    if (outcome && !failed) this.stream.end(framed(outcome, outcome.length));
    else this.stream.end();
  }

  private get isOver(): boolean {
    return this.stream.destroyed || this.stream.closed;
  }

  private get encoding(): string {
    return `${this.headers["grpc-encoding"] ?? "identity"}`;
  }

  private decompress(bytes: Buffer): Buffer {
    const decompress = DECOMPRESSORS.get(this.encoding);
    if (!decompress) throw new Error("a compressed message needs a grpc-encoding");
    return decompress(bytes, { maxOutputLength: MAX_BODY_BYTES });
  }
}

/** The start of a message of this length. */
function framed(start: Uint8Array, length: number): Buffer {
  const frame = Buffer.allocUnsafe(PREFIX_BYTES + start.length);
  frame[0] = 0;
  frame.writeUInt32BE(length, 1);
  frame.set(start, PREFIX_BYTES);
  return frame;
}
