import type { Queryable } from "../store/connection.ts";
import type { Reader } from "../store/read/reader.ts";
import type { Window } from "../store/read/window.ts";

/** So much of a bulk read counts as one more request. */
const MS_PER_REQUEST = 25;

/** The client behind a request. */
export interface Payer {
  /** Throws if the client has spent more than its rate allows. */
  requireCredit(): void;
  pay(requests: number): void;
}

// On the signal itself: every request has one, and a WeakMap would slow the collector.
const PAYER = Symbol("payer");
type Billed = AbortSignal & { [PAYER]?: Payer };

const lastInLine = new WeakMap<Reader, Promise<unknown>>();

/** Names who pays for the bulk reads that are made under this signal. */
export function billTo(payer: Payer, signal: AbortSignal): AbortSignal {
  (signal as Billed)[PAYER] = payer;
  return signal;
}

/**
 * A snapshot for work that grows with the chain's traffic rather than with one wallet's page. Such reads take turns,
 * so they hold one connection between them, and each is charged for the length of its turn.
 */
export function bulkSnapshot<T>(
  reader: Reader,
  work: (sql: Queryable, window: Window) => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  const payer = (signal as Billed)[PAYER];
  const turn = (lastInLine.get(reader) ?? Promise.resolve()).then(async () => {
    signal.throwIfAborted();
    payer?.requireCredit();
    const started = performance.now();
    try {
      return await reader.snapshot(work, signal);
    } finally {
      payer?.pay(Math.floor((performance.now() - started) / MS_PER_REQUEST));
    }
  });
  // The line must not keep the answer alive.
  const done = (): void => {};
  lastInLine.set(reader, turn.then(done, done));
  return turn;
}
