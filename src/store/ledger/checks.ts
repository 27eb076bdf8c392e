import type { BlockRange } from "../../events/event.ts";
import { addChanges, type Changes, noBalances } from "../../ledger/balances.ts";
import { VarintReader, VarintWriter } from "../../runtime/varints.ts";
import type { Queryable, Statement } from "../connection.ts";
import { hexList, numberList } from "../event-row.ts";
import { readAccounts } from "./accounts.ts";
import { entriesDownFrom } from "./entries.ts";
import { readChanges, writeChanges } from "./packing.ts";
import { ledgerHeight } from "./state.ts";

/** What the node says that an account had after a block. */
export interface Check {
  block: number;
  account: string;
  agreedBlock: number;
  balances: Changes;
}

export function insertChecks(sql: Queryable, checks: readonly Check[]): Statement {
  const packed = checks.map(({ balances }) => {
    const writer = new VarintWriter();
    writeChanges(writer, balances);
    return writer.bytes;
  });
  return sql`
    insert into ledger_checks (block_num, agreed_block, account, balances)
    select unnest(${numberList(checks.map(({ block }) => block))}::text::integer[]),
      unnest(${numberList(checks.map(({ agreedBlock }) => agreedBlock))}::text::integer[]),
      json_array_elements_text(${JSON.stringify(checks.map(({ account }) => account))}::text::json),
      decode(string_to_table(${hexList(packed)}, ','), 'hex')`;
}

/** For a new genesis file: what they booked includes the errors of estimates that it replaces. */
export function clearChecks(sql: Queryable): Statement {
  return sql`delete from ledger_checks`;
}

/** In the order in which they were booked. It stops after the block with which there are `limit` of them. */
export async function readChecks(sql: Queryable, { first, last }: BlockRange, limit: number): Promise<Check[]> {
  const rows = await sql<(Omit<Check, "balances"> & { balances: Buffer })[]>`
    select block_num as block, account, agreed_block as "agreedBlock", balances from ledger_checks
    where block_num between ${first} and least(${last}, (
      select block_num from ledger_checks where block_num >= ${first} order by block_num offset ${limit - 1} limit 1))
    order by block_num, id`;
  return rows.map((row) => ({ ...row, balances: readChanges(new VarintReader(row.balances)) }));
}

/** For each account that has any, the sum of its `unexplained` entries. */
export async function readUnexplained(sql: Queryable): Promise<{ account: string; changes: Changes }[]> {
  if ((await ledgerHeight(sql)) === 0) return [];
  const names = await sql`select name from ledger_accounts where corrected order by name`;
  const totals = [];
  for (const { name: account } of names) {
    const kept = (await readAccounts(sql, [account])).get(account);
    if (!kept) continue;
    const sum = noBalances();
    const search = {
      block: kept.correctedBlock,
      downTo: kept.doubtedBlock,
      filter: { kinds: ["unexplained" as const] },
    };
    for await (const { entry } of entriesDownFrom(sql, account, kept, search)) addChanges(sum, entry.changes);
    totals.push({ account, changes: Object.fromEntries(Object.entries(sum).filter(([, units]) => units !== 0n)) });
  }
  return totals;
}
