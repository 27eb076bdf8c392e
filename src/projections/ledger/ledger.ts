import { RULES_VERSION } from "../../ledger/state.ts";
import { LEDGER } from "../../store/ledger/state.ts";
import type { Projection } from "../projection.ts";
import type { LedgerNodes } from "./nodes.ts";

export interface LedgerOptions {
  nodes: LedgerNodes;
  chainId: string;
  /** Without it, the one that is stored, if any. */
  genesisFile?: string;
  /** Whether it compares balances with the node's while it has nothing to book. */
  checks: boolean;
}

export function ledgerProjection(options: LedgerOptions): Projection<LedgerOptions> {
  return {
    name: LEDGER,
    version: RULES_VERSION,
    worker: new URL("worker.ts", import.meta.url),
    options,
    leastBlocks: 1,
    messages: { busy: "building the ledger", done: "the ledger is up to date" },
    idleEveryMs: 3000,
  };
}
