import { LRUCache } from "lru-cache";
import type { Block } from "../../events/event.ts";
import type { Queryable } from "../../store/connection.ts";
import { readBlocksInRuns } from "../../store/read/blocks.ts";
import { readTip } from "../../store/read/window.ts";

/** Irreversible blocks too large for one reply. The streams that are sending one hold a single copy between them. */
export class CrowdedBlocks {
  private readonly held = new LRUCache<string, WeakRef<Block>>({ max: 100 });

  async read(sql: Queryable, number: number): Promise<Block> {
    const key = `${(await readTip(sql)).revision} ${number}`;
    const known = this.held.get(key)?.deref();
    if (known) return known;
    const [block] = (await readBlocksInRuns(sql, { first: number, last: number })) as [Block];
    this.held.set(key, new WeakRef(block));
    return block;
  }
}
