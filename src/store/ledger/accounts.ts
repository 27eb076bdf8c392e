import { type Changes, noBalances } from "../../ledger/balances.ts";
import { type Account, genesisAccount, NULL_ACCOUNT, newAccount } from "../../ledger/state.ts";
import { VarintReader, VarintWriter } from "../../runtime/varints.ts";
import type { Queryable, Statement } from "../connection.ts";
import { hexList, numberList } from "../event-row.ts";
import { fromJson, readChanges, toJson, writeChanges } from "./packing.ts";
import { OpenPage } from "./pages.ts";
import type { Origin } from "./state.ts";

/** An account as the rules have it, and what the store keeps beside that. */
export interface KeptAccount {
  account: Account;
  page: OpenPage;
  /** Neither the genesis file nor any block has named it. */
  unknown: boolean;
  /** It differs from what is stored. */
  changed: boolean;
  /** The time of its first entry, or 0. */
  since: number;
}

interface Row {
  name: string;
  state: Buffer | null;
  balance: string | null;
  power: string | null;
}

/** Gives each of the names an account: as it is stored, as the genesis file has it, or an empty one. */
export async function readAccounts(
  sql: Queryable,
  names: readonly string[],
  atGenesis = false,
): Promise<Map<string, KeptAccount>> {
  const rows = await sql<Row[]>`
    select wanted.name, state, balance, power
    from json_array_elements_text(${JSON.stringify(names)}::text::json) wanted (name)
      left join lateral (select state from ledger_accounts where name = wanted.name and not ${atGenesis} limit 1) stored on true
      left join lateral (select balance, power from ledger_genesis where name = wanted.name and state is null limit 1) genesis on true`;
  return new Map(rows.map((row) => [row.name, toAccount(row)]));
}

/** What the booked ledger says that the account began with. The genesis file names all who had anything. */
export function openingOf(name: string, { account }: KeptAccount, { genesis }: Origin): Changes | undefined {
  return account.opening ?? (genesis || name === NULL_ACCOUNT ? {} : undefined);
}

function toAccount({ state, balance, power }: Row): KeptAccount {
  const kept: KeptAccount = {
    account: balance === null ? newAccount() : genesisAccount(BigInt(balance), BigInt(power as string)),
    page: new OpenPage(),
    unknown: state === null && balance === null,
    changed: false,
    since: 0,
  };
  if (!state) return kept;
  const reader = new VarintReader(state);
  kept.since = reader.unsigned();
  const { account } = kept;
  account.balances = Object.assign(noBalances(), readChanges(reader));
  account.rewardBacking = reader.big();
  if (reader.unsigned() === 1) account.opening = readChanges(reader);
  const rare = reader.text();
  if (rare) Object.assign(account, fromJson<Partial<Account>>(rare));
  kept.page.restore(reader);
  return kept;
}

function pack(kept: KeptAccount): Buffer {
  const writer = new VarintWriter();
  const { balances, rewardBacking, opening, ...rare } = kept.account;
  writer.unsigned(kept.since);
  writeChanges(writer, balances);
  writer.big(rewardBacking);
  writer.unsigned(opening ? 1 : 0);
  if (opening) writeChanges(writer, opening);
  writer.text(Object.values(rare).some(Boolean) ? toJson(rare) : "");
  kept.page.save(writer);
  return writer.bytes;
}

export function storeAccounts(sql: Queryable, accounts: readonly [name: string, KeptAccount][]): Statement {
  return sql`
    insert into ledger_accounts (name, due, last_block, state)
    select json_array_elements_text(${JSON.stringify(accounts.map(([name]) => name))}::text::json), true,
      unnest(${numberList(accounts.map(([, kept]) => kept.page.lastBlock))}::text::integer[]),
      decode(string_to_table(${hexList(accounts.map(([, kept]) => pack(kept)))}, ','), 'hex')
    on conflict (name) do update set due = true, last_block = excluded.last_block, state = excluded.state`;
}

/** For accounts that agreed with a node at these blocks. It passes over rows that the ledger is writing, which stay due. */
export function clearDue(sql: Queryable, agreed: readonly [name: string, block: number][]): Statement {
  return sql`
    update ledger_accounts set due = false where name = any(array(
      select name from json_each_text(${JSON.stringify(Object.fromEntries(agreed))}::text::json) agreed, lateral (
        select name from ledger_accounts where name = agreed.key and due and last_block <= agreed.value::integer
        for update skip locked
      ) still
    ))`;
}

/** The next accounts, by name, that have an entry after this block. */
export async function readNamesMovedAfter(
  sql: Queryable,
  block: number,
  after: string,
  limit: number,
): Promise<string[]> {
  const rows = await sql`
    select name from ledger_accounts where last_block > ${block} and name > ${after} order by name limit ${limit}`.values();
  return rows.flat();
}

/** The next accounts, by name, that a block, the genesis file or a check has named. */
export async function readKnownNames(sql: Queryable, after: string, limit: number): Promise<string[]> {
  const next = sql`where name > ${after} order by name limit ${limit}`;
  const rows = await sql`
    (select name from ledger_accounts ${next}) union (select name from ledger_genesis ${next})
    union (select name from account_checks ${next}) order by name limit ${limit}`.values();
  return rows.flat();
}

/** The next accounts, by name, that have moved since they were last compared with the node. */
export async function readDueNames(sql: Queryable, after: string, limit: number): Promise<string[]> {
  const rows = await sql`select name from ledger_accounts where due and name > ${after} order by name limit ${limit}`;
  return rows.map(({ name }) => name);
}
