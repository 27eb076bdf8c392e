import type { Block } from "../../events/event.ts";
import { Wakeup } from "../../runtime/waiting.ts";
import { readBlocksInRuns } from "../../store/read/blocks.ts";
import type { Reader } from "../../store/read/reader.ts";

const KEPT_BLOCKS = 100;
// A notification can be lost over a reconnect, and a standby sends none.
const POLL_MS = { listening: 2000, deaf: 200 };

/** The newest irreversible blocks, read once for all streams. It runs only while some stream follows it. */
export class Feed {
  /** The served window's irreversible end, at the last look. */
  tip = 0;
  private recent: Block[] = [];
  /** Of the database, when those were read. */
  private revision = "";
  private readonly followers = new Set<() => void>();
  private readonly changed = new Wakeup();
  private stale = false;
  private running = false;

  constructor(
    private readonly reader: Reader,
    private readonly onFault: (error: unknown) => void,
  ) {}

  /** `wake` is called whenever the tip has moved. */
  follow(wake: () => void): Disposable {
    this.followers.add(wake);
    if (!this.running) void this.run();
    return {
      [Symbol.dispose]: () => {
        this.followers.delete(wake);
        if (this.followers.size === 0) this.changed.wake();
      },
    };
  }

  /** From this block to the tip; nothing if it is not among those kept. */
  from(block: number): Block[] {
    const index = block - (this.recent[0]?.number ?? 0);
    return index < 0 ? [] : this.recent.slice(index);
  }

  /** After a repair, the blocks that it holds may be the old ones. */
  forgetUnless(revision: string): void {
    if (revision !== this.revision) [this.recent, this.revision] = [[], revision];
  }

  private async run(): Promise<void> {
    this.running = true;
    using changes = this.reader.onCoverageChange(() => {
      this.stale = true;
      this.changed.wake();
    });
    while (this.followers.size > 0) {
      this.stale = false;
      await this.read().catch(this.onFault);
      if (!this.stale && this.followers.size > 0)
        await this.changed.wait(changes.listening ? POLL_MS.listening : POLL_MS.deaf);
    }
    this.tip = 0;
    this.recent = [];
    this.running = false;
  }

  private async read(): Promise<void> {
    const { tip, blocks, revision } = await this.reader.snapshot(async (sql, { first, irreversible, revision }) => {
      // After a jump, each stream reads for itself until it is back at the tip.
      const near = this.tip + 1 >= first && irreversible > this.tip && irreversible - this.tip <= KEPT_BLOCKS;
      return {
        tip: irreversible,
        revision,
        blocks: near ? await readBlocksInRuns(sql, { first: this.tip + 1, last: irreversible }) : [],
      };
    });
    this.forgetUnless(revision);
    if (tip === this.tip) return;
    this.recent = blocks.length > 0 ? [...this.recent, ...blocks].slice(-KEPT_BLOCKS) : [];
    this.tip = tip;
    for (const wake of this.followers) wake();
  }
}
