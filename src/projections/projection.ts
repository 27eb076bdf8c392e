import { answerCalls } from "../runtime/channel.ts";
import { asFailure, type DatabaseAddress, type Failure } from "../store/connection.ts";
import type { Progress } from "../store/projections.ts";
import { Session } from "../store/session.ts";

/** Work that goes in block order, as the runner sees it. */
export interface Projection<Options = unknown> {
  /** Its row in `projections`. */
  name: string;
  /** Of its rules. A change rewinds it to the start. */
  version: number;
  /** The module that calls `serveSteps`, and the plain data that it is given. */
  worker: URL;
  options: Options;
  /** No thread is started for fewer new blocks than this. */
  leastBlocks: number;
  /** For the log, beside the height. */
  messages: { busy: string; done: string };
  /** How often `idle` is called while there is nothing else to do. With it, the thread stays between steps. */
  idleEveryMs?: number;
}

/** Why a projection stops short for now, and when to ask it again. */
export interface Wait {
  reason: string;
  ms: number;
}

/** A projection in its thread. Each call stores at most one `commitStep`, so it can be killed at any moment. */
export interface Steps {
  /** Takes in some blocks after `height`, up to `available`. */
  advance(progress: Progress): Promise<Wait | undefined>;
  /** Goes back to `block` or further. It is called until a commit gives the new height. */
  rewind(progress: Progress, block: number): Promise<unknown>;
  idle?(progress: Progress): Promise<Wait | undefined>;
}

export type StepThread = {
  open(address: DatabaseAddress, timeoutMs: number, options: unknown): void;
  step(progress: Progress, idle: boolean): Promise<{ wait?: Wait; notes: string[] } | Failure>;
  close(): Promise<unknown>;
};

/** In the projection's Worker. The second session is for reading ahead, and `note` logs a warning. */
export function serveSteps<Options>(
  create: (session: Session, reading: Session, options: Options, note: (warning: string) => void) => Steps,
): void {
  const notes: string[] = [];
  let sessions: [Session, Session];
  let steps: Steps;
  answerCalls({
    open(address, timeoutMs, options) {
      sessions = [new Session(address, timeoutMs), new Session(address, timeoutMs)];
      steps = create(...sessions, options as Options, (warning) => notes.push(warning));
    },
    async step(progress, idle) {
      try {
        let wait: Wait | undefined;
        if (idle) wait = await steps.idle?.(progress);
        else if (progress.rewindTo !== null) await steps.rewind(progress, progress.rewindTo);
        else wait = await steps.advance(progress);
        return { wait, notes: notes.splice(0) };
      } catch (error) {
        return asFailure(error);
      }
    },
    close: () => Promise.all(sessions.map((session) => session.close())),
  } satisfies StepThread);
}
