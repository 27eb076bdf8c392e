const SEGMENT = /^[a-z][a-z0-9-]+[a-z0-9]$/;

/** A name as someone typed it, in the chain's spelling; undefined if no account can have it. */
export function normalizeAccount(typed: string): string | undefined {
  if (typed.length <= 16 && SEGMENT.test(typed)) return typed;
  const name = typed
    .trim()
    .replace(/^@/, "")
    .replace(/[A-Z]/g, (letter) => letter.toLowerCase());
  return name.length <= 16 && name.split(".").every((segment) => SEGMENT.test(segment)) ? name : undefined;
}
