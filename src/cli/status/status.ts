import { formatRange, formatRanges } from "../../events/ranges.ts";
import { formatDuration } from "../../events/time.ts";
import { FatalError } from "../../runtime/errors.ts";
import type { Context } from "../context.ts";
import { openReader } from "../database.ts";
import { type LedgerReport, type Loading, type NodeReport, readStatus, type StatusReport } from "./report.ts";

export async function statusCommand(context: Context, { json = false }: { json?: boolean } = {}): Promise<void> {
  await using database = await openReader(context);
  const report = await readStatus(context, database.reader);
  console.log(json ? JSON.stringify(report) : describeStatus(report));
  const problems = report.nodes.flatMap((node) => (node.ok ? [] : `node ${node.node} ${node.problem}`));
  if (problems.length > 0) throw new FatalError(problems.join("; "));
}

function describeStatus(report: StatusReport): string {
  const { serving, backfilling, loading, lag_seconds: lag } = report;
  const served = serving && formatRange({ first: serving.first_block, last: serving.indexed_block });
  const lines = [
    ["Chain", report.chain_id ?? "none yet"],
    ["Serving", serving ? `blocks ${served}, ${serving.first_time} to ${serving.indexed_time}` : "nothing yet"],
    ["History", describeHistory(report)],
    ["Lag", lag === null ? "unknown" : formatDuration(lag)],
    ["Missing", describeMissing(report)],
    ["Backfill", backfilling.length > 0 ? `working on ${formatRanges(backfilling, 8)}` : "not running"],
    ...(loading ? [["Time left", describeLoading(loading)]] : []),
    ["Ledger", describeLedger(report.ledger)],
    ...(report.ledger.block > 0 ? [["Balances", describeBalances(report.ledger)]] : []),
    ["Repaired", `${report.repaired_blocks} blocks`],
    ["Disk", `${(report.disk_bytes / 1e6).toFixed(1)} MB`],
    ...report.nodes.map((node) => ["Node", describeNode(node, serving?.indexed_block ?? 0)]),
  ];
  return lines.map(([label = "", text]) => `${label.padEnd(10)}${text}`).join("\n");
}

function describeHistory({ serving, has_first_block, up_to_date }: StatusReport): string {
  if (!serving) return "empty";
  const lacks = [
    ...(has_first_block ? [] : [`before ${serving.first_time}`]),
    ...(up_to_date ? [] : [`after ${serving.indexed_time}`]),
  ];
  return lacks.length > 0 ? `partial: no events ${lacks.join(" or ")}` : "complete from block 1";
}

function describeMissing({ serving, up_to_date, missing, missing_blocks, nodes }: StatusReport): string {
  const counted = missing.length > 0 ? [`${missing_blocks} blocks: ${formatRanges(missing, 5)}`] : [];
  if (!serving) return counted[0] ?? "everything";
  const endKnown = up_to_date || nodes.some((node) => node.ok && node.irreversible_block > serving.indexed_block);
  const uncounted = endKnown ? [] : ["the newest blocks, which no node is far enough on to count"];
  return [...counted, ...uncounted].join("; and ") || "nothing";
}

function describeLedger({ block, lag_blocks: lag }: LedgerReport): string {
  if (block > 0) return `at block ${block}${lag > 0 ? `, with ${lag} stored blocks to go` : ""}`;
  return lag > 0 ? `not started, with ${lag} stored blocks to go` : "waiting for block 1";
}

function describeBalances({ has_genesis, estimated, unexplained_accounts: unexplained }: LedgerReport): string {
  const known = estimated
    ? `from block ${estimated.from_block}, exact only once checked: ${estimated.reason}`
    : "exact";
  const basis = has_genesis ? known : "estimated: no genesis file was given";
  if (unexplained === 0) return basis;
  const accounts = unexplained === 1 ? "1 account has" : `${unexplained} accounts have`;
  return `${basis}; ${accounts} unexplained entries, which audit --balances lists`;
}

function describeLoading({ work, blocks_per_second: rate, seconds_left: seconds }: Loading): string {
  if (seconds === null)
    return `unknown: ${rate > 0 ? "the chain grows faster" : "no missing block was stored just now"}`;
  return `${formatDuration(seconds)} to ${work === "backfill" ? "load all that is missing" : "catch up"}, at ${rate} blocks/s`;
}

function describeNode(report: NodeReport, indexed: number): string {
  if (!report.ok) return `${report.node} ${report.problem}`;
  const { node, head_block: head, irreversible_block: irreversible } = report;
  const distance = `${Math.abs(head - indexed)} ${head < indexed ? "behind" : "ahead of"} us`;
  return `${node} is at block ${head} (irreversible ${irreversible}), ${distance}`;
}
