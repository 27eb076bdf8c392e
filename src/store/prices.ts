import type { Queryable } from "./connection.ts";
import { numberList } from "./event-row.ts";

/** Of one BLURT, as a plain decimal, by UTC days since 1970. */
export type DailyPrices = Map<number, string>;

/** As SQL: a number that every import changes. */
export const PRICE_IMPORTS = "(select coalesce(sum(imports), 0) from currencies)";

/** One statement, so that all of the days are stored or none. They replace the same days' prices. */
export async function storePrices(
  sql: Queryable,
  currency: string,
  prices: DailyPrices,
  madeUp = false,
): Promise<void> {
  await sql`
    with counted as (
      insert into currencies as stored values (${currency}, ${madeUp}, 1)
      on conflict (currency) do update set imports = stored.imports + 1, made_up = stored.made_up or excluded.made_up
    )
    insert into prices
    select ${currency}, date 'epoch' + unnest(${numberList([...prices.keys()])}::text::integer[]),
      unnest(${`{${[...prices.values()].join()}}`}::text::numeric[])
    on conflict (currency, day) do update set price = excluded.price`;
}

export async function readPrices(sql: Queryable, currency: string): Promise<DailyPrices> {
  const rows = await sql`select day - date 'epoch', price::text from prices where currency = ${currency}`.values();
  return new Map(rows as unknown as [number, string][]);
}

export function readCurrencies(sql: Queryable) {
  return sql<{ currency: string; first_day: string; last_day: string; made_up: boolean }[]>`
    select currency, to_char(first_day, 'YYYY-MM-DD') as first_day, to_char(last_day, 'YYYY-MM-DD') as last_day, made_up
    from currencies, lateral (
      select min(day) as first_day, max(day) as last_day from prices where currency = currencies.currency
    ) days order by currency`;
}
