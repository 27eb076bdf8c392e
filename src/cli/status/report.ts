import type { BlockRange } from "../../events/event.ts";
import { countBlocks, gapsIn } from "../../events/ranges.ts";
import { BLOCK_SECONDS, formatTime, MAX_LAG_SECONDS } from "../../events/time.ts";
import { toEndpoint } from "../../node/rpc/endpoint.ts";
import { RpcClient } from "../../node/rpc/rpc.ts";
import { readChainId, readHead } from "../../node/rpc/status.ts";
import { messageOf } from "../../runtime/errors.ts";
import { countUnexplainedAccounts } from "../../store/adjustments/accounts.ts";
import { readCoverage } from "../../store/coverage.ts";
import { readLedgerState } from "../../store/ledger/state.ts";
import { type Overview, readOverview, readTableSizes } from "../../store/read/overview.ts";
import type { Reader } from "../../store/read/reader.ts";
import type { Context } from "../context.ts";
import { asFatal } from "../database.ts";
import { measureRate } from "../loading-rate.ts";

const NODE_TIMEOUT_MS = 3000;
// How long to watch for a commit. A lease shows that one is coming.
const WATCH_MS = { backfill: 10_000, tail: 3000 };

export type NodeReport =
  | { node: string; ok: true; head_block: number; irreversible_block: number }
  | { node: string; ok: false; problem: string };

export interface Loading {
  work: "backfill" | "catch-up";
  blocks_per_second: number;
  /** Null when the work does not gain on what is left. */
  seconds_left: number | null;
}

export interface LedgerReport {
  block: number;
  /** Stored blocks that it could take in and has not. */
  lag_blocks: number;
  has_genesis: boolean;
  /** Where the chain stopped following the rules that the ledger knows. */
  estimated: { from_block: number; reason: string } | null;
  unexplained_accounts: number;
}

/** What `status --json` prints. */
export interface StatusReport {
  chain_id: string | null;
  serving: { first_block: number; indexed_block: number; first_time: string; indexed_time: string } | null;
  has_first_block: boolean;
  up_to_date: boolean;
  lag_seconds: number | null;
  /** Without a node that is further on, these end at the highest stored block. */
  missing: BlockRange[];
  missing_blocks: number;
  backfilling: BlockRange[];
  loading: Loading | null;
  ledger: LedgerReport;
  repaired_blocks: number;
  disk_bytes: number;
  nodes: NodeReport[];
}

export async function readStatus({ settings, signal }: Context, reader: Reader): Promise<StatusReport> {
  const [overview, tables, books, unexplained] = await reader
    .snapshot((sql, window) =>
      Promise.all([
        readOverview(sql, window),
        readTableSizes(sql),
        readLedgerState(sql),
        countUnexplainedAccounts(sql),
      ]),
    )
    .catch(asFatal);
  const { window, runs, leases, chainId } = overview;
  const nodes = await Promise.all((settings.BLURT_RPC_URL ?? []).map((url) => askNode(url, chainId)));
  const irreversible = Math.max(0, ...nodes.map((node) => (node.ok ? node.irreversible_block : 0)));
  const lag = window.last > 0 ? Math.max(0, Math.round(Date.now() / 1000 - window.lastTime)) : null;
  const upToDate = lag !== null && Math.max(lag, (irreversible - window.last) * BLOCK_SECONDS) <= MAX_LAG_SECONDS;
  // The few blocks by which a healthy tail trails its node are not missing.
  const last = Math.max(runs.at(-1)?.last ?? 0, upToDate ? 0 : irreversible);
  const missing = gapsIn({ first: 1, last }, runs);
  // The tail goes only forwards, so it says nothing about when older blocks will come.
  const work = { first: leases.length > 0 ? 1 : window.last + 1, last };
  const estimated = books.chain?.estimated;
  return {
    chain_id: chainId,
    serving:
      window.last === 0
        ? null
        : {
            first_block: window.first,
            indexed_block: window.last,
            first_time: formatTime(window.firstTime),
            indexed_time: formatTime(window.lastTime),
          },
    has_first_block: window.first === 1,
    up_to_date: upToDate,
    lag_seconds: lag,
    missing,
    missing_blocks: countBlocks(missing),
    backfilling: leases,
    loading: await watchLoading(reader, overview, work, signal),
    ledger: {
      block: overview.ledger.height,
      lag_blocks: overview.ledger.behind,
      has_genesis: books.genesis !== null,
      estimated: estimated ? { from_block: estimated.from, reason: estimated.reason } : null,
      unexplained_accounts: overview.ledger.height > 0 ? unexplained : 0,
    },
    repaired_blocks: overview.repairedBlocks,
    disk_bytes: tables.reduce((sum, table) => sum + table.tableBytes + table.indexBytes, 0),
    nodes,
  };
}

async function watchLoading(
  reader: Reader,
  { runs, leases }: Overview,
  work: BlockRange,
  signal: AbortSignal,
): Promise<Loading | null> {
  let left = countBlocks(gapsIn(work, runs));
  if (left === 0) return null;
  const countLeft = async (): Promise<number> => {
    left = countBlocks(gapsIn(work, (await reader.snapshot(readCoverage).catch(asFatal)).runs));
    return left;
  };
  const backfill = leases.length > 0;
  const rate = await measureRate(countLeft, backfill ? WATCH_MS.backfill : WATCH_MS.tail, signal);
  // A backfill has a fixed end, while the tail chases a chain that grows.
  const gain = backfill ? rate : rate - 1 / BLOCK_SECONDS;
  return {
    work: backfill ? "backfill" : "catch-up",
    blocks_per_second: Math.round(rate * 10) / 10,
    seconds_left: left === 0 ? 0 : gain > 0 ? Math.ceil(left / gain) : null,
  };
}

async function askNode(url: string, chainId: string | null): Promise<NodeReport> {
  const rpc = new RpcClient(toEndpoint(url), NODE_TIMEOUT_MS);
  const node = rpc.endpoint.name;
  try {
    const [{ head, irreversible }, nodeChain] = await Promise.all([readHead(rpc), readChainId(rpc)]);
    if (chainId && nodeChain !== chainId) return { node, ok: false, problem: `is on another chain, ${nodeChain}` };
    return { node, ok: true, head_block: head, irreversible_block: irreversible };
  } catch (error) {
    return { node, ok: false, problem: messageOf(error) };
  }
}
