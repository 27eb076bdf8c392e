import { toEndpoint } from "../chain/endpoint.ts";
import { RpcClient } from "../chain/rpc.ts";
import { readChainId, readHead } from "../chain/status.ts";
import { messageOf } from "../errors.ts";
import { countBlocks, formatRange, formatRanges } from "../events/ranges.ts";
import { formatDuration, formatTime } from "../events/time.ts";
import { type Overview, readOverview, readTableSizes } from "../store/overview.ts";
import type { Context } from "./context.ts";
import { asFatal, openReader } from "./database.ts";

const NODE_TIMEOUT_MS = 3000;

export async function statusCommand(context: Context): Promise<void> {
  await using database = await openReader(context);
  const [overview, tables] = await database.reader
    .snapshot((sql, window) => Promise.all([readOverview(sql, window), readTableSizes(sql)]))
    .catch(asFatal);
  const { window, gaps, leases, chainId, repairedBlocks } = overview;
  const bytes = tables.reduce((sum, table) => sum + table.tableBytes + table.indexBytes, 0);
  const nodes = await Promise.all((context.settings.BLURT_RPC_URL ?? []).map((url) => describeNode(url, overview)));
  const served = `blocks ${formatRange(window)}, ${formatTime(window.firstTime)} to ${formatTime(window.lastTime)}`;
  const lines = [
    ["Chain", chainId ?? "none yet"],
    ["Serving", window.last > 0 ? served : "nothing yet"],
    [
      "History",
      window.first === 1 ? "complete from block 1" : "incomplete: wallets fall back to their node for older events",
    ],
    ["Lag", window.last > 0 ? formatDuration(Math.max(0, Date.now() / 1000 - window.lastTime)) : "unknown"],
    ["Missing", gaps.length > 0 ? `${countBlocks(gaps)} blocks: ${formatRanges(gaps, 5)}` : "nothing"],
    ["Backfill", leases.length > 0 ? `working on ${formatRanges(leases, 8)}` : "not running"],
    ["Repaired", `${repairedBlocks} blocks`],
    ["Disk", `${(bytes / 1e6).toFixed(1)} MB`],
    ...nodes.map((node) => ["Node", node]),
  ];
  for (const [label = "", text] of lines) console.log(`${label.padEnd(10)}${text}`);
}

async function describeNode(url: string, { chainId, window }: Overview): Promise<string> {
  const rpc = new RpcClient(toEndpoint(url), NODE_TIMEOUT_MS);
  try {
    const [{ head, irreversible }, nodeChain] = await Promise.all([readHead(rpc), readChainId(rpc)]);
    if (chainId && nodeChain !== chainId) return `${rpc.endpoint.name} is on another chain, ${nodeChain}`;
    return `${rpc.endpoint.name} is at block ${head} (irreversible ${irreversible}), ${head - window.last} ahead of us`;
  } catch (error) {
    return `${rpc.endpoint.name} ${messageOf(error)}`;
  }
}
