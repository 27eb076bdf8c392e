import type { Block, BlockRange, IndexedEvent } from "../events/event.ts";
import { ROLES, type Role } from "../events/operations.ts";
import { formatTime } from "../events/time.ts";
import type { Queryable } from "./connection.ts";
import { eventsOf } from "./derived/block-streams.ts";
import { opTypeOf } from "./event-row.ts";
import { readBlockTimes } from "./read/blocks.ts";

type Text = string | null;
type Id = number | null;
type Row = [
  block: number,
  seq: number,
  seconds: number,
  type: number,
  role: number,
  account: number,
  counterparty: Id,
  author: Id,
  amount: Text,
  vesting: Text,
  memo: Text,
  permlink: Text,
  requestId: Id,
  trxId: Text,
  opInTrx: Id,
  virtualOp: Id,
  trxInBlock: Id,
  extra: Text,
];

/** `readStoredBlocks` for long ranges: names are looked up once, not for every row. One reader serves one database. */
export class BulkBlocks {
  private readonly names = new Map<Id, Text>([[null, null]]);

  async read(sql: Queryable, range: BlockRange): Promise<Block[]> {
    const [rows, times] = await Promise.all([
      sql`
        select block_num, block_seq, date_part('epoch', "timestamp"), op_type, role, account_id, counterparty_id, author_id,
          round(amount, 3), vesting_amount, encode(memo, 'escape'), encode(permlink, 'escape'), request_id::float8,
          encode(trx_id, 'hex'), op_in_trx, virtual_op, trx_in_block, extra
        from ${eventsOf(sql, range)} order by 1, 2`.values() as Promise<unknown> as Promise<Row[]>,
      readBlockTimes(sql, range),
    ]);
    await this.learnNames(sql, rows);
    const blocks = times.map((time, index): Block => ({ number: range.first + index, time, events: [] }));
    for (const row of rows) blocks[row[0] - range.first]?.events.push(this.toEvent(row));
    return blocks;
  }

  private async learnNames(sql: Queryable, rows: readonly Row[]): Promise<void> {
    const unknown = new Set<Id>();
    for (const row of rows)
      for (let field = 5; field <= 7; field++) if (!this.names.has(row[field] as Id)) unknown.add(row[field] as Id);
    if (unknown.size === 0) return;
    const found = await sql<
      { id: number; name: string }[]
    >`select id, name from accounts where id = any(${[...unknown]}::integer[])`;
    for (const { id, name } of found) this.names.set(id, name);
  }

  private toEvent(row: Row): IndexedEvent {
    const { names } = this;
    return {
      account: names.get(row[5]) as string,
      role: ROLES[row[4] - 1] as Role,
      op_type: opTypeOf(row[3]),
      block_num: row[0],
      block_seq: row[1],
      trx_id: row[13],
      op_in_trx: row[14] ?? 0,
      virtual_op: row[15] ?? 0,
      timestamp: formatTime(row[2]),
      amount: row[8],
      symbol: row[8] === null ? null : "BLURT",
      vesting_amount: row[9],
      vesting_symbol: row[9] === null ? null : "VESTS",
      counterparty: names.get(row[6]) as Text,
      memo: unescapeBytes(row[10]),
      author: names.get(row[7]) as Text,
      permlink: unescapeBytes(row[11]),
      request_id: row[12],
      trx_in_block: row[16],
      extra: row[17],
    };
  }
}

// PostgreSQL's "escape" leaves ASCII as it is, doubles a backslash, and writes NUL and all other bytes in octal.
function unescapeBytes(text: Text): Text {
  if (!text?.includes("\\")) return text;
  const bytes = text.replace(/\\(\\|\d{3})/g, (_, code) =>
    code === "\\" ? code : String.fromCharCode(Number.parseInt(code, 8)),
  );
  return Buffer.from(bytes, "latin1").toString();
}
