/** A fault that retrying cannot mend. Its message is one line that tells the operator what to change. */
export class FatalError extends Error {}

export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // A refused connection to a host with several addresses has a code and no message.
  return error.message || String((error as { code?: unknown }).code ?? error.name);
}
