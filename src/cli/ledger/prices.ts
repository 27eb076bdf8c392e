import { parseCurrency } from "../../contract/owner.ts";
import { describeDays, formatDay } from "../../events/time.ts";
import type { DateOrder } from "../../prices/dates.ts";
import { readPriceFile } from "../../prices/price-file.ts";
import { FatalError, messageOf } from "../../runtime/errors.ts";
import { migrate } from "../../store/migrate.ts";
import { type DailyPrices, readPrices, storePrices } from "../../store/prices.ts";
import { Session } from "../../store/session.ts";
import type { Context } from "../context.ts";
import { asFatal, openDatabase } from "../database.ts";

export interface PricesFlags {
  file: string;
  currency: string;
  dates?: DateOrder;
}

export async function pricesCommand(context: Context, flags: PricesFlags): Promise<void> {
  const { settings, log } = context;
  // Before the database is opened, so that a bad file changes nothing.
  const { currency, prices } = await readFile(flags).catch((error: unknown) => {
    throw new FatalError(`nothing was stored from ${flags.file}: ${messageOf(error)}`);
  });
  await using database = await openDatabase(context, ["writer"], { mustExist: true });
  await migrate(database.writer, settings.INDEXER_DATABASE_TIMEOUT_MS, context).catch(asFatal);
  await using session = new Session(database.writer, settings.INDEXER_DATABASE_TIMEOUT_MS);
  await session.run((sql) => storePrices(sql, currency, prices)).catch(asFatal);
  const [first, last] = spanOf(prices).map(formatDay);
  log.info(
    `stored ${currency} prices for ${prices.size} ${prices.size === 1 ? "day" : "days"}, from ${first} to ${last}`,
  );

  // Earlier imports count too: they may fill this file's gaps, or end before it begins.
  const gaps = gapsIn(await session.run((sql) => readPrices(sql, currency)).catch(asFatal));
  if (gaps.length > 0) log.warn(`no ${currency} price is stored for ${describeDays(gaps)}`);
  else log.info(`the stored ${currency} prices have no gaps`);
}

async function readFile({ file, currency: typed, dates }: PricesFlags) {
  const currency = parseCurrency(typed) as string;
  // Bun decodes UTF-16 too, by its byte order mark.
  return { currency, prices: readPriceFile(await Bun.file(file).text(), currency, dates) };
}

function spanOf(prices: DailyPrices): [first: number, last: number] {
  return [Math.min(...prices.keys()), Math.max(...prices.keys())];
}

function gapsIn(prices: DailyPrices): number[] {
  const [first, last] = spanOf(prices);
  return Array.from({ length: last - first }, (_, index) => first + index).filter((day) => !prices.has(day));
}
