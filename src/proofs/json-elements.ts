import { ProofError } from "./hash.ts";

const [QUOTE, BACKSLASH, COMMA] = [0x22, 0x5c, 0x2c];
const [OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [0x5b, 0x5d, 0x7b, 0x7d];
const SPACE = 0x20;

/**
 * Cuts a JSON list into its elements without parsing them, since parsed JSON can take thirty times its size.
 * With `minBytes`, each piece is a run of elements of about that size, with the commas between them.
 */
export function* elementsOf(json: Buffer, minBytes = 0): Generator<Buffer> {
  const open = json.findIndex((byte) => byte > SPACE);
  const close = json.findLastIndex((byte) => byte > SPACE);
  if (json[open] !== OPEN_LIST || json[close] !== CLOSE_LIST) throw new ProofError("a list is malformed");
  for (let start = open + 1; start < close; ) {
    const end = commaAfter(json, start, start + minBytes, close);
    yield json.subarray(start, end);
    start = end + 1;
  }
}

/** The first comma from `earliest` on that lies between elements, or else `close`. */
function commaAfter(json: Buffer, start: number, earliest: number, close: number): number {
  if (earliest >= close) return close;
  for (let at = start, depth = 0; at < close; at++) {
    const byte = json[at];
    if (byte === QUOTE) {
      for (at++; at < close && json[at] !== QUOTE; at++) if (json[at] === BACKSLASH) at++;
    } else if (byte === COMMA) {
      if (depth === 0 && at >= earliest) return at;
    } else if (byte === OPEN_LIST || byte === OPEN_OBJECT) depth++;
    else if (byte === CLOSE_LIST || byte === CLOSE_OBJECT) depth--;
  }
  return close;
}

/** Whether the JSON could parse into more values than this. What its strings hold is counted too. */
export function mayExceedValues(json: Uint8Array, limit: number): boolean {
  let values = 0;
  for (let at = 0; at < json.length && values <= limit; at++) {
    const byte = json[at];
    if (byte === COMMA || byte === OPEN_LIST || byte === OPEN_OBJECT) values++;
  }
  return values > limit;
}
