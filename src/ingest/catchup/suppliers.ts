import { ProofError } from "../../proofs/hash.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";
import type { Logger } from "../../runtime/log.ts";
import { backoffMs, pause, unlessAborted } from "../../runtime/waiting.ts";
import { Lacking, type Source } from "./source.ts";

/** The code of a reply that is too large to parse. */
export const FLOOD_STATUS = 413;

/** Asks one source after another until one's answer passes its checks. */
export class Suppliers {
  private sources: Source[];

  constructor(
    sources: readonly Source[],
    private readonly giveUpMs: number,
    private readonly log: Logger,
    private readonly signal: AbortSignal,
  ) {
    this.sources = [...sources];
  }

  async ask<T>(what: string, fetchChecked: (source: Source) => Promise<T>): Promise<T> {
    const giveUpAt = Date.now() + this.giveUpMs;
    let worst: string | undefined;
    for (let [faults, left] = [1, this.sources]; ; faults++) {
      const source = left[0] as Source;
      try {
        return await unlessAborted(fetchChecked(source), this.signal);
      } catch (error) {
        this.signal.throwIfAborted();
        if (error instanceof FatalError) throw error;
        const lies = error instanceof ProofError || (error as { code?: unknown }).code === FLOOD_STATUS;
        const problem = `${source.isArchive ? "archive" : "peer"} ${source.name}: ${messageOf(error)}`;
        // One that fails goes to the back. A peer that lies is not asked again, and an archive not for this.
        left = [...left.slice(1), ...(lies || error instanceof Lacking ? [] : [source])];
        // What is wrong with one source says more than that the last is too short.
        if (!worst || !(error instanceof Lacking)) worst = problem;
        if (left.length === 0 || Date.now() > giveUpAt) throw new FatalError(`no peer can supply ${what}; ${worst}`);
        if (error instanceof Lacking) continue;
        this.sources = [
          ...this.sources.filter((other) => other !== source),
          ...(lies && !source.isArchive ? [] : [source]),
        ];
        this.log.warn(problem);
        if (faults >= left.length) await pause(backoffMs(faults), this.signal);
      }
    }
  }
}
