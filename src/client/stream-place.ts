import type { WalletEvent } from "../events/event.ts";
import { type Json, toEvent } from "./operator.ts";
import type { Run } from "./source.ts";

export interface StreamMessage {
  id: string;
  event?: Json;
  completeBlock?: number;
}

/** How far a stream has been read. Events are held until their block is whole, because ids count twins from its end. */
export class StreamPlace {
  /** The last block that has been taken. Undefined until a stream that was given no start has named it. */
  block: number | undefined;
  /** What a new connection goes on after. */
  lastEventId: string | undefined;
  private complete: number | undefined;
  private readonly held: WalletEvent[] = [];

  constructor(afterBlock: number | undefined) {
    this.block = afterBlock;
    this.complete = afterBlock;
    this.lastEventId = afterBlock?.toString();
  }

  /** Whether events are held of a block that is not whole yet. */
  get isInBlock(): boolean {
    return this.held.length > 0;
  }

  add({ id, event, completeBlock }: StreamMessage): void {
    if (event) this.held.push(toEvent(event));
    this.complete = event ? Number(event.blockNum) - 1 : (completeBlock ?? this.complete);
    this.lastEventId = id;
  }

  /** The blocks that have become whole since the last call. */
  take(): Run | undefined {
    const { complete, held } = this;
    if (complete === undefined || complete === this.block) return undefined;
    this.block = complete;
    const whole = held.filter(({ block_num }) => block_num <= complete).length;
    return { events: held.splice(0, whole), lastBlock: complete };
  }
}
