import { parse } from "csv-parse/sync";
import { storePrices } from "../../src/store/prices.ts";
import { builtLedger } from "./ledger.ts";
import { startApi } from "./services.ts";

export const PARTIAL = { WALLET_API_ALLOW_PARTIAL: "true" };
export const dayOf = (time) => Math.floor(Date.parse(time) / 86_400_000);
export const priceOn = (time) => (dayOf(time) - 18_000) / 100_000;
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** A built ledger behind an API, with a price in EUR for each day. */
export async function pricedBooks(chain, withoutDays = []) {
  const ledger = await builtLedger(chain);
  const days = Array.from({ length: 1200 }, (_, day) => 18_400 + day).filter(
    (day) => !withoutDays.map(dayOf).includes(day),
  );
  await storePrices(
    ledger.database.sql,
    "EUR",
    new Map(days.map((day) => [day, ((day - 18_000) / 100_000).toFixed(5)])),
  );
  const api = await startApi(ledger.database, PARTIAL);
  const get = (query) => fetch(`${api.url}/export.csv?${new URLSearchParams(query)}`);
  const rowsOf = async (query) => parse(await (await get(query)).text(), { columns: true, bom: true });
  return { ...ledger, api, get, rowsOf };
}
