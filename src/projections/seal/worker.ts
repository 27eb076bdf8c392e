// The sealer's thread: hashing here never holds up the tail.
import { answerCalls } from "../../runtime/channel.ts";
import { asFailure, type DatabaseAddress, type Failure } from "../../store/connection.ts";
import { Session } from "../../store/session.ts";
import { Sealer, type SealerOptions } from "./sealer.ts";

let sessions: [Session, Session] | undefined;
let sealer: Sealer | undefined;

const thread = {
  async step(
    address: DatabaseAddress,
    options: SealerOptions & { databaseTimeoutMs: number },
  ): Promise<{ height?: number } | Failure> {
    sessions ??= [new Session(address, options.databaseTimeoutMs), new Session(address, options.databaseTimeoutMs)];
    sealer ??= new Sealer(...sessions, options);
    return sealer.step().then((height) => ({ height }), asFailure);
  },
  async close(): Promise<void> {
    await Promise.all(sessions?.map((session) => session.close()) ?? []);
  },
};

export type SealThread = typeof thread;

answerCalls(thread);
