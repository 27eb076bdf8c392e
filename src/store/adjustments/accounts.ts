// What checks have seen of each account. It is kept beside the booked ledger, which never depends on it.
import { Adjustments } from "../../ledger/adjustments.ts";
import { differenceFrom } from "../../ledger/balances.ts";
import type { Gain, Observation, Sighting } from "../../ledger/findings.ts";
import { TREASURY } from "../../ledger/state.ts";
import { balancesIn, GUESSED_FEES, GUESSED_VESTS, type Sums } from "../../ledger/sums.ts";
import type { Queryable, Statement } from "../connection.ts";
import { type KeptAccount, openingOf, readAccounts } from "../ledger/accounts.ts";
import { entriesDownFrom, readSumsAt } from "../ledger/entries.ts";
import { fromJson, toJson } from "../ledger/packing.ts";
import { type Mark, readMarksAt } from "../ledger/pay.ts";
import { type LedgerState, peekLedgerState } from "../ledger/state.ts";
import { packObservations, unpackObservations } from "./packing.ts";

export interface CheckedAccount {
  kept: KeptAccount;
  /** 0 before its first check. */
  checkedBlock: number;
  adjustments: Adjustments;
}

interface Row {
  name: string;
  checked_block: number;
  build: number;
  observations: Buffer;
}

/** Each name's booked account and its adjustments. There are none while the ledger is not built. */
export async function readCheckedAccounts(
  sql: Queryable,
  names: readonly string[],
): Promise<{ state: LedgerState; accounts: Map<string, CheckedAccount> }> {
  const [state, booked, rows, gains] = await Promise.all([
    peekLedgerState(sql),
    readAccounts(sql, names),
    sql<Row[]>`
      select checked.* from json_array_elements_text(${JSON.stringify(names)}::text::json) wanted, lateral (
        select name, checked_block, build, observations from account_checks where name = wanted limit 1
      ) checked`,
    names.includes(TREASURY) ? readGains(sql) : [],
  ]);
  const { height, genesis, chain } = state;
  const standing = {
    height,
    hasGenesis: genesis !== null,
    unknownFrom: chain?.estimated?.from ?? Number.POSITIVE_INFINITY,
  };
  const [checks, accounts] = [new Map(rows.map((row) => [row.name, row])), new Map<string, CheckedAccount>()];
  for (const [name, kept] of height > 0 ? booked : []) {
    const row = checks.get(name);
    let observations = row ? unpackObservations(row.observations) : [];
    if (row && row.build !== state.build)
      observations = await observeAgain(
        sql,
        name,
        kept,
        observations.filter(({ block }) => block <= height),
      );
    const subject = { name, opening: openingOf(name, kept, state), gains: name === TREASURY ? gains : [] };
    const adjustments = new Adjustments(subject, observations as Observation[], standing);
    const checkedBlock = row?.build === state.build ? row.checked_block : (observations.at(-1)?.block ?? 0);
    accounts.set(name, { kept, adjustments, checkedBlock: Math.min(checkedBlock, height) });
  }
  return { state, accounts };
}

/** After a rebuild, what a node said is held against the new figures. */
async function observeAgain(
  sql: Queryable,
  name: string,
  kept: KeptAccount,
  sightings: readonly Sighting[],
): Promise<Observation[]> {
  const marks = await readMarksAt(
    sql,
    name,
    sightings.map(({ block }) => block),
  );
  const allSums = await readSumsAt(sql, name, kept, marks);
  return sightings.map((sighting, place) => {
    const sums = allSums[place] as Sums;
    return {
      ...sighting,
      time: (marks[place] as Mark).time,
      difference: differenceFrom(balancesIn(sums, kept.account.opening), sighting.balances),
      guessedVests: sums[GUESSED_VESTS] as bigint,
      guessedFees: sums[GUESSED_FEES] as bigint,
      lowest: kept.account.lowest,
    };
  });
}

type Share = [treasuryFee: bigint, units: bigint];

async function readGains(sql: Queryable): Promise<Gain[]> {
  const rows = await sql<{ fee_shares: string }[]>`select fee_shares from account_checks where fee_shares is not null`;
  const shares = rows.flatMap((row) => fromJson<Share[]>(row.fee_shares)).sort(([a], [b]) => Number(a - b));
  const gains: Gain[] = [];
  for (const [count, units] of shares) gains.push([count, (gains.at(-1)?.[1] ?? 0n) + units]);
  return gains;
}

/** What the treasury gains by each of an account's guessed fees, under that fee's count among all that the treasury got. */
async function readShares(sql: Queryable, adjustments: Adjustments, treasury: KeptAccount): Promise<Share[]> {
  const filter = { kinds: ["proposal_fee" as const], counterparty: adjustments.subject.name };
  const search = { block: treasury.page.lastBlock, downTo: 0, filter };
  const paid = (await Array.fromAsync(entriesDownFrom({ sql }, TREASURY, treasury, search)))
    .flat()
    .filter(({ entry }) => entry.guessed);
  return paid
    .reverse()
    .map(({ sums }, place) => [
      sums[GUESSED_FEES] as bigint,
      adjustments.laidOnFees(BigInt(place)) - adjustments.laidOnFees(BigInt(place + 1)),
    ]);
}

/** An account's row, as `storeChecks` takes it. */
export async function checkRowOf(
  sql: Queryable,
  { adjustments, checkedBlock }: Omit<CheckedAccount, "kept">,
  treasury: KeptAccount,
) {
  const { subject, findings, unexplained } = adjustments;
  return {
    name: subject.name,
    checked_block: checkedBlock,
    unexplained: unexplained.length > 0,
    observations: `\\x${packObservations(findings.map(({ seen }) => seen)).toString("hex")}`,
    fee_shares: findings.some(({ fees }) => fees !== 0n) ? toJson(await readShares(sql, adjustments, treasury)) : null,
  };
}

export type CheckRow = Awaited<ReturnType<typeof checkRowOf>>;

export function storeChecks(sql: Queryable, rows: readonly CheckRow[], build: number): Statement {
  return sql`
    insert into account_checks
    select * from json_populate_recordset(null::account_checks, ${JSON.stringify(rows.map((row) => ({ ...row, build })))}::text::json)
    on conflict (name) do update set checked_block = excluded.checked_block, build = excluded.build,
      unexplained = excluded.unexplained, observations = excluded.observations, fee_shares = excluded.fee_shares`;
}

/** The next accounts, by name, that had an unexplained entry after their last check. */
export async function readUnexplainedNames(sql: Queryable, after: string, limit: number): Promise<string[]> {
  return (
    await sql`select name from account_checks where unexplained and name > ${after} order by name limit ${limit}`.values()
  ).flat();
}

export async function countUnexplainedAccounts(sql: Queryable): Promise<number> {
  const [{ count }] = await sql<[{ count: number }]>`select count(*)::integer from account_checks where unexplained`;
  return count;
}
