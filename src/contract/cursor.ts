import { MAX_INT32, type Position } from "../events/event.ts";
import { invalid, type RequestError } from "./errors.ts";

const CURSOR = /^1\.(\d{1,10})\.(\d{1,10})\./;

/** The checksum ties a cursor to its account and catches a damaged one. It is no secret, and need not be. */
export function encodeCursor(account: string, { block, seq }: Position): string {
  const text = `1.${block}.${seq}.`;
  return btoa(text + checksum(text + account)).replace(/=+$/, "");
}

export function decodeCursor(account: string, cursor: string): Position {
  const position = positionIn(cursor);
  if (position && encodeCursor(account, position) === cursor) return position;
  throw invalidCursor();
}

/** What a cursor claims, unchecked. */
export function positionIn(cursor: string): Position | undefined {
  const [, block, seq] = CURSOR.exec(fromBase64(cursor)) ?? [];
  const position = { block: Number(block), seq: Number(seq) };
  return position.block <= MAX_INT32 && position.seq <= MAX_INT32 ? position : undefined;
}

export function invalidCursor(more = ""): RequestError {
  return invalid("cursor", `pass the next_cursor of an earlier page of this account, unchanged${more}`);
}

function fromBase64(text: string): string {
  try {
    return atob(text);
  } catch {
    return "";
  }
}

// FNV-1a, in decimal: digits and dots come out of base64 as letters and digits, which are safe in a URL.
function checksum(text: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return hash >>> 0;
}
