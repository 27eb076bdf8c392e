/** How far the tail is, and when it last got anywhere. */
export class TailProgress {
  indexedBlock = 0;
  targetBlock = 0;
  headBlock = 0;
  blocks = 0;
  events = 0;
  forks = 0;
  private progressedAt = performance.now();

  get stalledMs(): number {
    return Math.round(performance.now() - this.progressedAt);
  }

  reach(block: number): void {
    if (block > this.indexedBlock) this.progressedAt = performance.now();
    this.indexedBlock = block;
  }

  /** With nothing to do yet, a chain that moves counts as progress. */
  aim(target: number, head: number, caughtUp: boolean): void {
    if (caughtUp && target > this.targetBlock) this.progressedAt = performance.now();
    this.targetBlock = Math.max(target, this.targetBlock);
    this.headBlock = head;
  }
}
