import { fileURLToPath } from "node:url";
import { concerns, type HistoryEntry } from "./account-history.ts";
import { type ChainOptions, SimulatedChain } from "./chain.ts";
import {
  type LedgerRecording,
  loadLedgerRecording,
  type NodeAccount,
  type NodeState,
  recordedFile,
} from "./ledger-recording.ts";

export const LEDGER_GENESIS_FILE = fileURLToPath(recordedFile("snapshot.json"));

export type LedgerChainOptions = Partial<Omit<ChainOptions, "recording" | "content">>;

/** A chain whose node knows every account's balances. Its head may be set to any recorded block. */
export class LedgerChain extends SimulatedChain {
  /** Alters what `get_accounts` reports. It is given a copy. */
  adjust: (name: string, account: NodeAccount) => NodeAccount = (_, account) => account;
  private readonly histories = new Map<string, { block: number; id: string; entries: HistoryEntry[] }>();

  constructor(
    protected readonly recorded: LedgerRecording,
    options: LedgerChainOptions,
  ) {
    super({ head: recorded.blocks.length, ...options, recording: recorded.blocks });
  }

  /** The true state after a block, whatever `adjust` does. */
  stateAt(block: number): NodeState {
    const state = this.recorded.states[block];
    if (!state) throw new Error(`No balances were recorded for block ${block}.`);
    return state;
  }

  /** As `get_accounts`, which leaves out the names that it does not know. */
  accounts(names: string[]): NodeAccount[] {
    const { accounts } = this.stateAt(this.head);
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
}

/** The recording, standing still at its last block. */
export async function ledgerChain(options: LedgerChainOptions = {}): Promise<LedgerChain> {
  return new LedgerChain(await loadLedgerRecording(), options);
}
