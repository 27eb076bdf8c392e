import type { BatchOrder, BatchReport } from "../../node/batch.ts";
import { extendDeadline } from "../../node/pool/deadline.ts";
import type { ChainNode } from "../../node/pool/node.ts";
import type { NodePool } from "../../node/pool/pool.ts";

const GIVE_UP_MS = 10_000;
const STRIKES = 3;

/** Asks for a few blocks in one request, and reports how many of them, from the first on, it has taken in. */
export type Read = (order: BatchOrder, numbers: number[]) => Promise<BatchReport>;

interface Piece {
  numbers: number[];
  refusedBy: Set<ChainNode>;
  faults: number;
  timeouts: number;
}

/** Has the pool's nodes supply these rising block numbers, many requests at once. It ends early if none can, or there are `enough`. */
export async function readThroughPool(
  pool: NodePool,
  numbers: number[],
  { consecutive, read, enough }: { consecutive: boolean; read: Read; enough?: () => boolean },
  signal: AbortSignal,
): Promise<void> {
  const wanted: Piece[] = numbers.length > 0 ? [{ numbers, refusedBy: new Set(), faults: 0, timeouts: 0 }] : [];
  const pending = new Set<Promise<void>>();
  let progressedAt = Date.now();

  async function ask(
    piece: Piece,
    order: BatchOrder,
    node: ChainNode,
    settle: (report?: BatchReport) => void,
  ): Promise<void> {
    let report: BatchReport | undefined;
    try {
      report = await read(extendDeadline(order, piece.timeouts), piece.numbers);
    } finally {
      settle(report);
    }
    const kind = report.fault?.kind;
    if (report.delivered > 0 || kind === "timeout") progressedAt = Date.now();
    if (report.delivered === piece.numbers.length) return;
    const faults = kind === "batch-refused" || kind === "throttled" ? piece.faults : piece.faults + 1;
    const refused = kind === "unsupported" || (faults >= STRIKES && kind !== "timeout") || faults >= 2 * STRIKES;
    wanted.unshift({
      numbers: piece.numbers.slice(report.delivered),
      refusedBy: refused ? new Set([...piece.refusedBy, node]) : piece.refusedBy,
      faults,
      timeouts: piece.timeouts + (kind === "timeout" ? 1 : 0),
    });
  }

  try {
    while ((wanted.length > 0 || pending.size > 0) && !enough?.()) {
      const piece = wanted.shift();
      if (!piece) {
        await Promise.race(pending);
        continue;
      }
      // The pool thinks in ranges. Of blocks that are not consecutive, it only decides how many are asked for.
      const first = piece.numbers[0] as number;
      const range = { first, last: first + (consecutive ? runLength(piece.numbers) : piece.numbers.length) - 1 };
      const waiting = AbortSignal.any([signal, AbortSignal.timeout(GIVE_UP_MS)]);
      const grant = await pool.acquire({ range, backwards: false, rank: first, refusedBy: piece.refusedBy }, waiting);
      if (!grant && pending.size > 0 && waiting.aborted && !signal.aborted) {
        wanted.unshift(piece);
        continue;
      }
      if (!grant) return;
      if (Date.now() - progressedAt > GIVE_UP_MS && pending.size === 0) return grant.settle();
      const count = grant.order.range.last - first + 1;
      if (count < piece.numbers.length) wanted.unshift({ ...piece, numbers: piece.numbers.slice(count) });
      const asking = ask({ ...piece, numbers: piece.numbers.slice(0, count) }, grant.order, grant.node, grant.settle);
      pending.add(asking);
      // One that failed stays, so that its error is thrown below.
      asking.then(
        () => pending.delete(asking),
        () => {},
      );
    }
  } finally {
    await Promise.all(pending);
  }
}

function runLength(numbers: readonly number[]): number {
  const end = numbers.findIndex((number, index) => number !== (numbers[0] as number) + index);
  return end < 0 ? numbers.length : end;
}
