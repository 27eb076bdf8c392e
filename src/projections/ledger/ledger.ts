import { RULES_VERSION } from "../../ledger/state.ts";
import type { NodeList } from "../../node/pool/any-node.ts";
import { LEDGER } from "../../store/ledger/state.ts";
import type { Projection } from "../projection.ts";

export interface LedgerOptions {
  nodes: NodeList;
  chainId: string;
  /** Without it, the one that is stored, if any. */
  genesisFile?: string;
  /** Whether a file that is refused stops the ledger even where another is stored. */
  insistsOnFile: boolean;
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
