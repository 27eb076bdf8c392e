// An error of neither class below is a bug: it is never retried, and its stack is shown.

/** A fault that retrying cannot mend. Its message is one line that tells the operator what to change. */
export class FatalError extends Error {}

/** A fault that may end by itself, so the work is worth another try. Faults with one `code` are logged once. */
export class PassingError extends Error {
  constructor(
    message: string,
    readonly code: string,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A refused connection to a host with several addresses has a code and no message.
  return error.message || String(codeOf(error) ?? error.name);
}

export function codeOf(error: unknown): string | undefined {
  return (error as { code?: unknown } | null | undefined)?.code?.toString();
}

export function stackOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const { stack = "" } = error;
  return stack.includes(error.message) ? stack : `${error.name}: ${error.message}\n${stack}`;
}

/** An error as plain data, for the way out of a Worker, where it would lose its class and its stack. */
export type PackedError =
  | { type: "fatal"; message: string }
  | { type: "passing"; message: string; code: string }
  | { type: "bug"; message: string; stack: string };

export function packError(error: unknown): PackedError {
  const message = messageOf(error);
  if (error instanceof FatalError) return { type: "fatal", message };
  if (error instanceof PassingError) return { type: "passing", message, code: error.code };
  return { type: "bug", message, stack: stackOf(error) };
}

export function unpackError(packed: PackedError): Error {
  if (packed.type === "fatal") return new FatalError(packed.message);
  if (packed.type === "passing") return new PassingError(packed.message, packed.code);
  return Object.assign(new Error(packed.message), { stack: packed.stack });
}
