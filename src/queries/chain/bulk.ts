import type { RequestError } from "../../contract/errors.ts";
import type { Queryable } from "../../store/connection.ts";
import { readPagesVisited } from "../../store/read/effort.ts";
import type { Reader } from "../../store/read/reader.ts";
import type { Window } from "../../store/read/window.ts";
import { FairLine } from "../fair-line.ts";

/** So much of a bulk read counts as one more request. The two are about the same work. */
const [PAGES_PER_REQUEST, MS_PER_REQUEST] = [20_000, 25];

/** The client behind a request. */
export interface Payer {
  client: string;
  /** Throws if the client has spent more than its rate allows. */
  requireCredit(): void;
  pay(requests: number): void;
}

// On the signal itself: every request has one, and a WeakMap would slow the collector.
const PAYER = Symbol("payer");
type Billed = AbortSignal & { [PAYER]?: Payer };

const lines = new WeakMap<Reader, FairLine>();

/** For an answer that was charged when it opened. Its reads still wait in its client's place. */
export function prepaid(client: string): Payer {
  return { client, requireCredit() {}, pay() {} };
}

/** Names who pays for the bulk reads that are made under this signal. */
export function billTo(payer: Payer, signal: AbortSignal): AbortSignal {
  (signal as Billed)[PAYER] = payer;
  return signal;
}

export function payerOf(signal: AbortSignal): Payer {
  return (signal as Billed)[PAYER] ?? prepaid("");
}

/**
 * A snapshot for work that grows with the chain's traffic rather than with one wallet's page. Clients take turns at
 * such reads, so they hold one connection between them, and each is charged for the database pages that it visits.
 */
export function bulkSnapshot<T>(
  reader: Reader,
  work: (sql: Queryable, window: Window) => Promise<T>,
  signal: AbortSignal,
): Promise<T> {
  const payer = payerOf(signal);
  async function metered(sql: Queryable, window: Window): Promise<T> {
    const [before, startedAt] = [await readPagesVisited(sql), performance.now()];
    try {
      return await work(sql, window);
    } finally {
      // A failed transaction tells no count. Hanging up must not make a read free, so that is charged by its time.
      if ((signal.reason as RequestError | undefined)?.reason === "cancelled")
        payer.pay(Math.floor((performance.now() - startedAt) / MS_PER_REQUEST));
      else payer.pay(Math.floor(((await readPagesVisited(sql).catch(() => before)) - before) / PAGES_PER_REQUEST));
    }
  }
  return lines
    .getOrInsertComputed(reader, () => new FairLine())
    .take(payer.client, async () => {
      signal.throwIfAborted();
      payer.requireCredit();
      return reader.snapshot(metered, signal);
    });
}
