/** Below `least` Bun needs no help. Above `most` a few more writes do not matter, and the room that a stream reserves would. */
const SIZES = { least: 15 * 1024 - 256, most: 128 * 1024 };
const UTF8_GROWTH = 3;

export type ReplyBody = string | Buffer<ArrayBuffer>;

const isSentInPieces = ({ length }: ReplyBody): boolean => length >= SIZES.least && length <= SIZES.most;

/** The form in which a text is best kept, to be sent again and again. */
export function toResend(text: string): ReplyBody {
  const bytes = Buffer.from(text);
  return isSentInPieces(bytes) ? bytes : text;
}

/**
 * A reply that leaves in one write, with its length. After a wait for the database, Bun sends a plain reply of 15 KB or more
 * as 15 packets, one for each piece of a header. A stream that ends below its high-water mark it sends whole.
 */
export function inOneWrite(body: ReplyBody, init: ResponseInit, before = "", after = ""): Response {
  if (!isSentInPieces(body)) return new Response(before || after ? `${before}${body}${after}` : body, init);
  const source: Bun.DirectUnderlyingSource = {
    type: "direct",
    pull(sink) {
      for (const part of [before, body, after]) sink.write(part);
      sink.end();
    },
  };
  const highWaterMark = UTF8_GROWTH * (before.length + body.length + after.length) + 1;
  return new Response(new ReadableStream(source as never, { highWaterMark }), init);
}
