// What a rehearsal asks of the finished database. Each answer is held against the node's own books.
import { deepStrictEqual as same } from "node:assert";
import { toUnits } from "../../src/events/amounts.ts";
import { formatTime } from "../../src/events/time.ts";
import { EFFECTS } from "../../test/support/oracle.ts";
import { NEW_CONNECTION } from "../contenders/plain-fetch.ts";
import { figure, percentile } from "../support/report.ts";
import { call } from "../support/rpc.ts";
import type { Expected } from "./chain.ts";

type Sample = Expected["sample"][number];
const unitsOf = (amount: string): bigint => toUnits(amount.split(" ")[0] || null);

export async function askNode(url: string, method: string, ...params: unknown[]) {
  const body = JSON.stringify({ id: 1, method, params });
  return (await (await fetch(url, { ...NEW_CONNECTION, method: "POST", body })).json()).result;
}

/** No check has been made here, so past the last known hardfork a power-up's VESTS may be off by the rate's error. */
function requireNear(field: string, found: bigint, truth: bigint, basis: string): void {
  const slack = basis === "estimated" && /^vests|^vesting/.test(field) ? truth / 100_000n : 0n;
  if (found < truth - slack || found > truth + slack)
    throw new Error(`${field} is ${found}, and the node had ${truth}`);
}

function requireHeld({ balances, basis }, held: Record<string, string>): void {
  for (const [field, amount] of Object.entries(held))
    requireNear(field, unitsOf(balances[field]), unitsOf(amount), basis);
}

export async function askAbout(url: string, nodeUrl: string, sample: Sample): Promise<void> {
  const { account, curation, moments } = sample;
  const times = { "balances at a date": [], "a page of history": [], "a ledger page": [] };
  async function timed(name: keyof typeof times, method: string, params: object) {
    const startedAt = performance.now();
    const answer = await call(url, method, { account, ...params });
    times[name].push(performance.now() - startedAt);
    return answer;
  }
  for (const { block, time, held, lastEvent } of moments) {
    const to = formatTime(time + 1);
    const balances = await timed("balances at a date", "get_balances", { at: to });
    same(balances.block_num, block);
    requireHeld(balances, held);
    const [newest] = (await timed("a ledger page", "get_ledger", { to })).items;
    requireHeld(newest, account.startsWith("witness") ? { balance: held.balance } : held);
    // The next block's transactions carry this block's time.
    const items = (await timed("a page of history", "get_wallet_history", { to })).items.filter(
      ({ block_num }) => block_num <= block,
    );
    same(items[0]?.block_num ?? 0, lastEvent);
    for (const event of items.slice(0, 5)) {
      const operations = await askNode(nodeUrl, "get_ops_in_block", event.block_num);
      const events = operations.flatMap(({ op: [type, body] }) => EFFECTS[type]?.(body) ?? []);
      for (const [field, value] of Object.entries(events[event.block_seq])) same(event[field], value);
    }
  }
  const { totals } = await call(url, "get_reward_totals", { account });
  same(
    [totals.curation_reward.count, unitsOf(totals.curation_reward.vesting_amount)],
    [curation.count, BigInt(curation.vests)],
  );
  same(totals.author_reward.uncredited_amount, "0.000");
  for (const [name, some] of Object.entries(times)) figure(`${account}: ${name}, median`, percentile(some, 0.5), "ms");
  await checkExport(url, sample);
}

/** In less out is what the node has. No memo of this chain has a comma. */
async function checkExport(url: string, { account, moments }: Sample): Promise<void> {
  const { time, held } = moments.at(-1);
  const startedAt = performance.now();
  const response = await fetch(`${url}/export.csv?account=${account}&to=${formatTime(time + 1)}`);
  if (!response.ok) throw new Error(await response.text());
  let [rest, rows, first, blurt, vests] = ["", 0, -1, 0n, 0n];
  for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
    const lines = (rest + text).split("\r\n");
    rest = lines.pop();
    if (first < 0) first = lines.shift().split(",").indexOf("blurt_in");
    for (const line of lines) {
      const [blurtIn, blurtOut, vestsIn, vestsOut] = line
        .split(",", first + 4)
        .slice(first)
        .map(unitsOf);
      blurt += blurtIn - blurtOut;
      vests += vestsIn - vestsOut;
    }
    rows += lines.length;
  }
  requireNear("blurt", blurt, unitsOf(held.balance) + unitsOf(held.reward_blurt_balance), "exact");
  requireNear("vests", vests, unitsOf(held.vesting_shares) + unitsOf(held.reward_vesting_balance), "estimated");
  figure(`${account}: its CSV of ${rows} rows`, (performance.now() - startedAt) / 1000, "s");
}
