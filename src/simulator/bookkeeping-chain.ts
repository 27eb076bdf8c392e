import type { Content } from "./blocks.ts";
import { LAST_HARDFORK, nextBlock } from "./booked-block.ts";
import { type Books, type HiddenState, openBooks, stateOf } from "./books.ts";
import { LedgerChain, type LedgerChainOptions } from "./ledger-chain.ts";
import { type LedgerRecording, loadLedgerRecording, type NodeState, recordedFile } from "./ledger-recording.ts";
import { seededRandom } from "./random.ts";

// Each block depends on all before it. An old one is made again from the nearest copy of the books.
const COPY_EVERY = 2000;
const KEPT_BLOCKS = 20_000;

export interface BookkeepingOptions extends LedgerChainOptions {
  seed: number;
  /** Simulated from block 1, on the recording's genesis file, where otherwise it follows the recording. */
  fromGenesis?: boolean;
}

/** A chain that may grow and fork without end, and whose node reports the balances that its blocks lead to. */
export class BookkeepingChain extends LedgerChain {
  private copies: Books[];
  private books: Books | undefined;
  private kept: { number: number; content: Content }[] = [];
  private readonly seed: number;

  constructor(recorded: LedgerRecording, opening: Books, options: BookkeepingOptions) {
    super(recorded, { timeOf: (number) => opening.time + 3 * (number - opening.block), ...options });
    this.copies = [opening];
    this.seed = options.seed;
  }

  override stateAt(block: number): NodeState {
    return this.recorded.states[block] ?? stateOf(this.booksAt(block));
  }

  override fork(first: number): void {
    if (first <= this.recorded.blocks.length) throw new Error("A recorded block cannot be replaced.");
    super.fork(first);
    this.copies = this.copies.filter(({ block }) => block < first);
    this.books = undefined;
    this.kept = [];
  }

  protected override contentOf(number: number): Content {
    const place = number % KEPT_BLOCKS;
    if (this.kept[place]?.number !== number) this.booksAt(number);
    return this.kept[place]?.content as Content;
  }

  private booksAt(block: number): Books {
    if (this.books?.block === block) return this.books;
    const copy = this.copies.findLast((books) => books.block < block) as Books;
    const onTheWay = this.books && this.books.block >= copy.block && this.books.block < block;
    const books = onTheWay ? (this.books as Books) : structuredClone(copy);
    this.books = books;
    for (let number = books.block + 1; number <= block; number++) {
      const content = nextBlock(books, this.timeOf(number), seededRandom(this.seed, number, this.branchOf(number)));
      this.kept[number % KEPT_BLOCKS] = { number, content };
      if (number === (this.copies.at(-1) as Books).block + COPY_EVERY) this.copies.push(structuredClone(books));
    }
    return books;
  }
}

/** Its genesis file is `LEDGER_GENESIS_FILE`. Set `head`, now or later, to make it grow. */
export async function bookkeepingChain(options: BookkeepingOptions): Promise<BookkeepingChain> {
  const { blocks, states } = await loadLedgerRecording();
  const last = options.fromGenesis ? 0 : blocks.length;
  const hidden: HiddenState = options.fromGenesis
    ? { rewardBacking: {}, powerDownLeft: {}, routes: [], delegations: {}, returns: [], refunds: [], withdrawals: [] }
    : await Bun.file(recordedFile("open.json")).json();
  for (const list of [hidden.returns, hidden.refunds, hidden.withdrawals]) list.sort((a, b) => a.due - b.due);
  const opening = openBooks(last, options.fromGenesis ? 0 : LAST_HARDFORK, states[last] as NodeState, hidden);
  return new BookkeepingChain({ blocks: blocks.slice(0, last), states: states.slice(0, last + 1) }, opening, options);
}
