// The conventional API: one keyset query or one SUM on the wide table, and beside it one query for the checkpoint.
import { SQL } from "bun";
import { plainPage, plainTotals } from "./plain-queries.ts";

const PAGE = 50;
const sql = new SQL({ ...JSON.parse(process.env.DATABASE), max: 10 });

const METHODS = {
  async "wallet_history.get_wallet_history"({ account, to }) {
    const rows = await plainPage(sql, account, to, PAGE + 1);
    const last = rows.length > PAGE ? rows[PAGE - 1] : undefined;
    return { items: rows.slice(0, PAGE), next_cursor: last ? btoa(`${last.block_num}.${last.block_seq}`) : null };
  },
  async "wallet_history.get_reward_totals"({ account }) {
    return { totals: await plainTotals(sql, account) };
  },
};

const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    const { id, method, params } = await request.json();
    const [answer, [indexer]] = await Promise.all([
      METHODS[method](params),
      sql`select first_block, next_block - 1 as indexed_block from shards`,
    ]);
    return Response.json({ jsonrpc: "2.0", result: { account: params.account, ...answer, indexer }, id });
  },
});
console.log(server.url.origin);
