import { noBalances } from "../../ledger/balances.ts";
import { type Account, genesisAccount, newAccount, type Positions } from "../../ledger/state.ts";
import { VarintReader, VarintWriter } from "../../runtime/varints.ts";
import type { Queryable, Statement } from "../connection.ts";
import { hexList, numberList } from "../event-row.ts";
import { fromJson, readChanges, toJson, writeChanges } from "./packing.ts";
import { OpenPage } from "./pages.ts";

/** An account as the rules have it, and what the store keeps beside that. A block number of 0 means none. */
export interface KeptAccount {
  account: Account;
  page: OpenPage;
  /** Neither the genesis file nor any block has named it. */
  unknown: boolean;
  /** It differs from what is stored. */
  changed: boolean;
  due: boolean;
  /** The time of its first entry. */
  since: number;
  checkedBlock: number;
  /** Of its last `unexplained` entry. */
  correctedBlock: number;
  /** A check has contradicted its figures from this block on. */
  doubtedBlock: number;
}

const NUMBERS = ["since", "checkedBlock", "correctedBlock", "doubtedBlock"] as const;

interface Row {
  name: string;
  due: boolean | null;
  state: Buffer | null;
  balance: string | null;
  power: string | null;
}

/** Gives each of the names an account: as it is stored, as the genesis file has it, or an empty one. */
export async function readAccounts(sql: Queryable, names: readonly string[]): Promise<Map<string, KeptAccount>> {
  const rows = await sql<Row[]>`
    select wanted.name, due, state, balance, power
    from json_array_elements_text(${JSON.stringify(names)}::text::json) wanted (name)
      left join lateral (select due, state from ledger_accounts where name = wanted.name limit 1) stored on true
      left join lateral (select balance, power from ledger_genesis where name = wanted.name and state is null limit 1) genesis on true`;
  return new Map(rows.map((row) => [row.name, toAccount(row)]));
}

function toAccount({ due, state, balance, power }: Row): KeptAccount {
  const kept: KeptAccount = {
    account: balance === null ? newAccount() : genesisAccount(BigInt(balance), BigInt(power as string)),
    page: new OpenPage(),
    unknown: state === null && balance === null,
    changed: false,
    due: due ?? true,
    since: 0,
    checkedBlock: 0,
    correctedBlock: 0,
    doubtedBlock: 0,
  };
  if (!state) return kept;
  const reader = new VarintReader(state);
  for (const field of NUMBERS) kept[field] = reader.unsigned();
  const { account } = kept;
  account.balances = Object.assign(noBalances(), readChanges(reader));
  account.rewardBacking = reader.big();
  if (reader.unsigned() === 1) account.opening = readChanges(reader);
  const positions = reader.text();
  if (positions) Object.assign(account, fromJson<Positions>(positions));
  kept.page.restore(reader);
  return kept;
}

function pack(kept: KeptAccount): Buffer {
  const writer = new VarintWriter();
  const { balances, rewardBacking, opening, ...positions } = kept.account;
  for (const field of NUMBERS) writer.unsigned(kept[field]);
  writeChanges(writer, balances);
  writer.big(rewardBacking);
  writer.unsigned(opening ? 1 : 0);
  if (opening) writeChanges(writer, opening);
  writer.text(Object.values(positions).some(Boolean) ? toJson(positions) : "");
  kept.page.save(writer);
  return writer.bytes;
}

export function storeAccounts(sql: Queryable, accounts: readonly [name: string, KeptAccount][]): Statement {
  const flags = (of: (kept: KeptAccount) => boolean): string => numberList(accounts.map(([, kept]) => +of(kept)));
  return sql`
    insert into ledger_accounts
    select json_array_elements_text(${JSON.stringify(accounts.map(([name]) => name))}::text::json),
      unnest(${flags(({ due }) => due)}::text::boolean[]), unnest(${flags(({ correctedBlock }) => correctedBlock > 0)}::text::boolean[]),
      decode(string_to_table(${hexList(accounts.map(([, kept]) => pack(kept)))}, ','), 'hex')
    on conflict (name) do update set due = excluded.due, corrected = excluded.corrected, state = excluded.state`;
}

/** The next accounts, by name, that have moved since they were last compared with the node. */
export async function readDueNames(sql: Queryable, after: string, limit: number): Promise<string[]> {
  const rows = await sql`select name from ledger_accounts where due and name > ${after} order by name limit ${limit}`;
  return rows.map(({ name }) => name);
}
