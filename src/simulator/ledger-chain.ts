import { concerns, type HistoryEntry } from "./account-history.ts";
import { type ChainOptions, SimulatedChain } from "./chain.ts";
import {
  type LedgerRecording,
  loadLedgerRecording,
  type NodeAccount,
  type NodeAccounts,
  type NodeState,
  recordedFile,
} from "./ledger-recording.ts";
import { pick, seededRandom } from "./random.ts";
import { afterTransactions } from "./recorded-pending.ts";

export const LEDGER_GENESIS_FILE = recordedFile("snapshot.json");

/** A second backend behind the node's address, which only `get_accounts` reaches. */
export interface Lag {
  blocks: number;
  /** Of the calls. */
  share: number;
  /** Whether it reaches the head of a chain that stands still. */
  catchesUp: boolean;
}

const USUAL_LAG: Lag = { blocks: 30, share: 1 / 3, catchesUp: true };

export interface LedgerChainOptions extends Partial<Omit<ChainOptions, "recording" | "content">> {
  seed?: number;
  /** With false, `get_accounts` includes none of the next block's transactions. */
  pending?: boolean;
  lag?: Partial<Lag> | false;
}

/** A chain whose node knows every account's balances. Its head may be set to any recorded block. */
export class LedgerChain extends SimulatedChain {
  /** Alters what `get_accounts` reports. It is given a copy. */
  adjust: (name: string, account: NodeAccount) => NodeAccount = (_, account) => account;
  readonly genesisFile: string;
  private readonly pending: boolean;
  private readonly lag: Lag | false;
  private readonly random: () => number;
  private readonly histories = new Map<string, { block: number; id: string; entries: HistoryEntry[] }>();

  constructor(
    protected readonly recorded: LedgerRecording,
    options: LedgerChainOptions,
  ) {
    super({ head: recorded.blocks.length, ...options, recording: recorded.blocks });
    this.genesisFile = recorded.genesisFile;
    this.pending = options.pending ?? true;
    this.lag = options.lag !== false && { ...USUAL_LAG, ...options.lag };
    this.random = seededRandom(options.seed ?? 1);
  }

  /** The true state after a block, whatever `adjust` does. */
  stateAt(block: number): NodeState {
    const state = this.recorded.states[block];
    if (!state) throw new Error(`No balances were recorded for block ${block}.`);
    return state;
  }

  /** What a backend at this block may report, as the next block's transactions arrive. The first is for a chain at rest. */
  readingsAt(block: number): NodeAccounts[] {
    const whole = afterTransactions(this.recorded, block + 1);
    return [this.stateAt(block).accounts, ...(whole ? [whole] : [])];
  }

  /** As `get_accounts`, which leaves out the names that it does not know. */
  accounts(names: string[]): NodeAccount[] {
    const accounts = this.nextReading();
    return names
      .filter((name) => Object.hasOwn(accounts, name))
      .map((name) => this.adjust(name, { ...accounts[name] }));
  }

  historyOf(name: string): HistoryEntry[] {
    const { head } = this;
    if (!Object.hasOwn(this.stateAt(head).accounts, name)) return [];
    const known = this.histories.get(name);
    const stillTrue = known && known.block <= head && known.id === this.header(known.block).id;
    const entries = stillTrue ? known.entries : [];
    for (let block = stillTrue ? known.block + 1 : 1; block <= head; block++)
      for (const applied of this.replies(block)?.operations ?? [])
        if (concerns(applied.op, name)) entries.push([entries.length + 1, applied]);
    this.histories.set(name, { block: head, id: this.header(head).id, entries });
    return entries;
  }

  private nextReading(): NodeAccounts {
    const { head, standsStill, lag, random } = this;
    const lags = lag && !(standsStill && lag.catchesUp) && random() < lag.share;
    const block = lags ? Math.max(0, head - lag.blocks) : head;
    if (!this.pending) return this.stateAt(block).accounts;
    return pick(random, this.readingsAt(block).slice(0, standsStill ? 1 : undefined));
  }
}

/** A recording, standing still at its last block. `directory` holds the same files as recording/ledger, but for open.json. */
export async function ledgerChain(options: LedgerChainOptions & { directory?: string } = {}): Promise<LedgerChain> {
  return new LedgerChain(await loadLedgerRecording(options.directory), options);
}
