// The conventional indexer: one thread, six shards at once, 100-block batches, multi-row INSERT.
import postgres from "postgres";
import { fetchBatches, inShards } from "./plain-fetch.ts";
import { PLAIN_SCHEMA, plainRows } from "./plain-rows.ts";

const SHARDS_AT_ONCE = 6;
// The protocol allows 65,535 parameters in a statement.
const ROWS_PER_INSERT = 1000;
const COLUMNS =
  `account role op_type block_num block_seq trx_id trx_in_block op_in_trx virtual_op timestamp amount symbol
  vesting_amount vesting_symbol counterparty memo author permlink payload`.split(/\s+/);

const { INDEXER_DATABASE_URL, NODE_URL, BLOCKS, SHARD_SIZE } = process.env;
const sql = postgres(INDEXER_DATABASE_URL, { max: SHARDS_AT_ONCE });
await sql.unsafe(PLAIN_SCHEMA);

await inShards(Number(BLOCKS), Number(SHARD_SIZE), SHARDS_AT_ONCE, async (first, last) => {
  let next = first;
  for await (const blocks of fetchBatches(NODE_URL, first, last)) {
    const rows = blocks.flatMap(plainRows);
    next += blocks.length;
    await sql.begin(async (sql) => {
      for (let start = 0; start < rows.length; start += ROWS_PER_INSERT) {
        await sql`insert into events ${sql(rows.slice(start, start + ROWS_PER_INSERT), COLUMNS)} on conflict do nothing`;
      }
      await sql`insert into shards values (${first}, ${next}) on conflict (first_block) do update set next_block = ${next}`;
    });
  }
});
await sql.end();
