const MAX_NAMES = 100_000;

/** Numbers the account names that a thread meets, so that a batch can be filled before the store has ids for them. */
export class NameTable {
  readonly names: string[] = [];
  private readonly indexes = new Map<string, number>();

  /** Time to start a new table. A batch keeps the one that it was filled with. */
  get full(): boolean {
    return this.names.length > MAX_NAMES;
  }

  indexOf(name: string): number {
    let index = this.indexes.get(name);
    if (index === undefined) {
      index = this.names.push(name) - 1;
      this.indexes.set(name, index);
    }
    return index;
  }
}
