import type { Content } from "./blocks.ts";
import { LAST_HARDFORK, nextBlock, openBlock } from "./booked-block.ts";
import { hasActiveBot } from "./booked-transactions.ts";
import { type Books, type HiddenState, type LaterRules, openBooks, stateOf } from "./books.ts";
import { LedgerChain, type LedgerChainOptions } from "./ledger-chain.ts";
import {
  type LedgerRecording,
  loadLedgerRecording,
  type NodeAccounts,
  type NodeState,
  recordedFile,
} from "./ledger-recording.ts";
import { seededRandom } from "./random.ts";

// Each block depends on all before it. An old one is made again from the nearest copy of the books.
const COPY_EVERY = 2000;
const KEPT_BLOCKS = 20_000;
/** One for the head, and one for the backend that lags. */
const OPEN_BOOKS = 2;
const KNOWN_RULES = { proposalFee: 10_000, voteSurcharge: 0, treasuryPercent: 10 };

export interface BookkeepingOptions extends LedgerChainOptions {
  seed: number;
  /** Simulated from block 1, on the recording's genesis file, where otherwise it follows the recording. */
  fromGenesis?: boolean;
  /** Sends the same vote in every simulated block after hardfork 7, and always has the next one pending. */
  bot?: string;
  later?: Pick<LaterRules, "block"> & Partial<LaterRules>;
}

/** A chain that may grow and fork without end, and whose node reports the balances that its blocks lead to. */
export class BookkeepingChain extends LedgerChain {
  private copies: Books[];
  private open: Books[] = [];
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

  override readingsAt(block: number): NodeAccounts[] {
    if (block < this.recorded.blocks.length) return super.readingsAt(block);
    const books = structuredClone(this.booksAt(block));
    const botVotes = books.hardfork >= LAST_HARDFORK && hasActiveBot(books);
    const readings = botVotes ? [] : [this.stateAt(block).accounts];
    for (const _ of openBlock(books, this.randomOf(block + 1))) readings.push(stateOf(books).accounts);
    return readings;
  }

  override fork(first: number): void {
    if (first <= this.recorded.blocks.length) throw new Error("A recorded block cannot be replaced.");
    super.fork(first);
    this.copies = this.copies.filter(({ block }) => block < first);
    this.open = [];
    this.kept = [];
  }

  protected override contentOf(number: number): Content {
    const kept = this.kept[number % KEPT_BLOCKS];
    return kept?.number === number ? kept.content : this.advance(this.booksAt(number - 1));
  }

  private booksAt(block: number): Books {
    const copy = this.copies.findLast((books) => books.block <= block) as Books;
    const onTheWay = this.open.filter((books) => books.block >= copy.block && books.block <= block);
    const books = onTheWay.sort((a, b) => b.block - a.block)[0] ?? structuredClone(copy);
    this.open = [books, ...this.open.filter((other) => other !== books)].slice(0, OPEN_BOOKS);
    while (books.block < block) this.advance(books);
    return books;
  }

  private advance(books: Books): Content {
    const number = books.block + 1;
    const content = nextBlock(books, this.timeOf(number), this.randomOf(number));
    this.kept[number % KEPT_BLOCKS] = { number, content };
    if (number === (this.copies.at(-1) as Books).block + COPY_EVERY) this.copies.push(structuredClone(books));
    return content;
  }

  private randomOf(number: number): () => number {
    return seededRandom(this.seed, number, this.branchOf(number));
  }
}

/** Set `head`, now or later, to make it grow. */
export async function bookkeepingChain(options: BookkeepingOptions): Promise<BookkeepingChain> {
  const { blocks, states, genesisFile } = await loadLedgerRecording();
  const last = options.fromGenesis ? 0 : blocks.length;
  const hidden: HiddenState = options.fromGenesis
    ? { rewardBacking: {}, powerDownLeft: {}, routes: [], delegations: {}, returns: [], refunds: [], withdrawals: [] }
    : await Bun.file(recordedFile("open.json")).json();
  for (const list of [hidden.returns, hidden.refunds, hidden.withdrawals]) list.sort((a, b) => a.due - b.due);
  const opening = openBooks(last, options.fromGenesis ? 0 : LAST_HARDFORK, states[last] as NodeState, hidden);
  const { bot, later } = options;
  if (bot !== undefined && !Object.hasOwn(opening.accounts, bot)) throw new Error(`The bot, ${bot}, has no account.`);
  if (later && later.block <= Math.max(last, LAST_HARDFORK))
    throw new Error("Hardfork 8 must end a simulated block after hardfork 7.");
  const recorded = { blocks: blocks.slice(0, last), states: states.slice(0, last + 1), genesisFile };
  return new BookkeepingChain(recorded, { ...opening, bot, later: later && { ...KNOWN_RULES, ...later } }, options);
}
