import type { Block } from "../../events/event.ts";
import { type AccountState, applyEvent, emptyState } from "../../proofs/account-state.ts";
import { encodeEvent, segmentDigest } from "../../proofs/encoding.ts";
import { nativeHash } from "../../proofs/native-hash.ts";
import type { Queryable } from "../../store/connection.ts";
import { EVENTS_PER_MARK, type Mark, readStates } from "../../store/seal/states.ts";

/** What some consecutive segments add to the seal. It is held in memory until one transaction stores it all. */
export class Pass {
  readonly digests: string[] = [];
  readonly marks: Mark[] = [];
  readonly states = new Map<string, AccountState>();
  events = 0;
  lastTime = 0;

  /** `known` holds states as of `from`, or later in this pass; it is kept up to date. */
  constructor(
    private readonly from: number,
    private readonly segmentBlocks: number,
    private readonly known: Map<string, AccountState>,
  ) {}

  get height(): number {
    return this.from + this.digests.length * this.segmentBlocks;
  }

  async loadStates(sql: Queryable, blocks: readonly Block[]): Promise<void> {
    if (this.from === 0) return;
    const unknown: string[] = [];
    for (const { events } of blocks) {
      for (const { account } of events) {
        if (this.known.has(account)) continue;
        this.known.set(account, emptyState());
        unknown.push(account);
      }
    }
    if (unknown.length === 0) return;
    for (const [account, state] of await readStates(sql, unknown, this.from)) this.known.set(account, state);
  }

  /** Whole segments, whose accounts' states have been loaded. */
  add(blocks: readonly Block[]): void {
    for (let start = 0; start < blocks.length; start += this.segmentBlocks)
      this.addSegment(blocks.slice(start, start + this.segmentBlocks));
  }

  private touch(account: string): AccountState {
    const state = this.known.get(account) ?? emptyState();
    this.known.set(account, state);
    this.states.set(account, state);
    return state;
  }

  private addSegment(blocks: readonly Block[]): void {
    const encodings: string[] = [];
    for (const { events, time } of blocks) {
      this.lastTime = time;
      for (const event of events) {
        const { account } = event;
        const state = this.states.get(account) ?? this.touch(account);
        const encoded = encodeEvent(event);
        encodings.push(encoded);
        applyEvent(state, event, encoded, nativeHash);
        if (state.count % EVENTS_PER_MARK !== 0) continue;
        this.marks.push({
          account,
          block: event.block_num,
          seq: event.block_seq,
          state: { ...state, rewards: [...state.rewards] },
        });
      }
    }
    this.events += encodings.length;
    this.digests.push(
      segmentDigest(
        this.height + 1,
        blocks.map(({ time }) => time),
        encodings,
        nativeHash,
      ),
    );
  }
}
