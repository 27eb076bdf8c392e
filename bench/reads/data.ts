import { decodeOperations } from "../../src/events/decode.ts";
import type { Block } from "../../src/events/event.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { witnessOf } from "../../src/simulator/blocks.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { accountName } from "../../src/simulator/traffic.ts";
import { bindChain } from "../../src/store/coverage.ts";
import { Session } from "../../src/store/session.ts";
import { BlockWriter } from "../../src/store/write/writer.ts";
import { TOTALS_INDEX } from "../contenders/plain-queries.ts";
import { PLAIN_SCHEMA } from "../contenders/plain-rows.ts";
import { OPENING_BLOCKS } from "../support/chains.ts";
import type { BenchDatabase } from "../support/cluster.ts";
import { buildLedger, genesisFile } from "../support/ledger.ts";
import { ACCOUNTS, REWARDS_EACH } from "./questions.ts";

/** Copies the stored events to the baseline's table. Their own fields stand in for the raw payload, which no query reads. */
export async function fillWideTable({ sql }: BenchDatabase, head: number): Promise<void> {
  const [table, ...rest] = PLAIN_SCHEMA.split(";");
  await sql.unsafe(`
    ${table};
    insert into events
      select account, role, op_type, block_num, block_seq, trx_id, coalesce(trx_in_block, -1), op_in_trx, virtual_op,
        timestamp, amount, case when amount is not null then 'BLURT' end, vesting_amount,
        case when vesting_amount is not null then 'VESTS' end, counterparty, memo, author, permlink, jsonb_strip_nulls(jsonb_build_object(
        'account', account, 'to', counterparty, 'amount', amount || ' BLURT', 'vests', vesting_amount || ' VESTS',
        'memo', memo, 'author', author, 'permlink', permlink))
      from wallet_events order by block_num, block_seq;
    ${rest.join(";")}
    ${TOTALS_INDEX};
    insert into shards values (1, ${head + 1})`);
  await sql`vacuum analyze`;
  await sql`checkpoint`;
}

export function blockOf(chain: SimulatedChain, number: number): Block {
  return { number, time: chain.header(number).time, events: decodeOperations(chain.replies(number).operations) };
}

/** The wide table is what answers are checked against, so it gets the blocks that a writer is about to store. */
export async function addToWideTable({ sql }: BenchDatabase, blocks: Block[]): Promise<void> {
  const rows = blocks
    .flatMap(({ events }) => events)
    .map((event) => ({ ...event, trx_in_block: event.block_seq, payload: {} }));
  await sql`insert into events select * from jsonb_populate_recordset(null::events, ${JSON.stringify(rows)}::text::jsonb)`;
}

/** A booked chain in which the accounts are rewarded in turn. Returns its last block. */
export async function storeLedger(database: BenchDatabase): Promise<number> {
  const head = OPENING_BLOCKS + ACCOUNTS * REWARDS_EACH;
  const post = { reward: "1.000000 VESTS", comment_author: accountName(1), comment_permlink: "a-post" };
  const chain = new SimulatedChain({
    head,
    content: (number) =>
      number > OPENING_BLOCKS
        ? { virtual: [["curation_reward", { curator: accountName(1 + (number % ACCOUNTS)), ...post }]] }
        : {},
  });
  await storeProduced(database, chain);
  using genesis = await genesisFile(2 * ACCOUNTS);
  await buildLedger(database, head, { LEDGER_GENESIS_FILE: genesis.path });
  await database.sql`vacuum analyze`;
  return head;
}

/** Straight into the store, with the producers that the ledger needs, and no fees. */
export async function storeProduced(database: BenchDatabase, chain: SimulatedChain): Promise<void> {
  const session = new Session(database.writer, 0);
  const blocks = blockNumbers({ first: 1, last: chain.head }).map((number) => ({
    ...blockOf(chain, number),
    production: {
      producer: witnessOf(number),
      producerVests: 303_999,
      hasTransactions: false,
      hardfork: number === 1 ? 7 : 0,
    },
  }));
  await new BlockWriter(session, await bindChain(database.sql, chain.chainId)).write(blocks);
  await session.close();
}
