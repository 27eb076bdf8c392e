import { LRUCache } from "lru-cache";
import { invalid } from "../../contract/errors.ts";
import { Prices } from "../../ledger/prices.ts";
import type { Queryable } from "../../store/connection.ts";
import { type Mark, readMarksBefore } from "../../store/ledger/pay.ts";
import { readCurrencies, readPrices } from "../../store/prices.ts";
import { type Gathering, readList } from "../../store/read/gathering.ts";
import type { Tip } from "../../store/read/window.ts";

/** What is the same for every account, and so is worth keeping: the block and rate at a time, and prices. */
export class ChainFacts {
  private marks = { build: 0, before: new LRUCache<number, Mark>({ max: 20_000 }) };
  private prices = { version: "", of: new Map<string, Prices>() };

  /** The last block before each of these times, which the ledger has reached, for an account that no block pays. */
  async marksBefore(
    { sql, gathering }: { sql: Queryable; gathering?: Gathering },
    build: number,
    times: readonly number[],
  ): Promise<(Mark | undefined)[]> {
    if (this.marks.build !== build) this.marks = { build, before: new LRUCache({ max: this.marks.before.max }) };
    const { before } = this.marks;
    const known = times.map((time) => before.get(time));
    const lacking = times.filter((_, place) => !known[place]);
    if (lacking.length === 0) return known;
    const read = (await readList(gathering, "marks", lacking, (all) => readMarksBefore(sql, "", all))).values();
    return known.map((mark, place) => {
      const found = mark ?? read.next().value;
      if (!mark) before.set(times[place] as number, found);
      return found;
    });
  }

  async pricesIn(sql: Queryable, { revision, priceImports }: Tip, currency: string): Promise<Prices> {
    const version = `${revision} ${priceImports}`;
    if (this.prices.version !== version) this.prices = { version, of: new Map() };
    const kept = this.prices.of;
    if (!kept.has(currency)) {
      const stored = await readCurrencies(sql);
      const found = stored.find((one) => one.currency === currency);
      const others = stored.length > 0 ? `, only for ${stored.map((one) => one.currency).join(", ")}` : "";
      if (!found) throw invalid("currency", `no prices are stored for ${currency}${others}`);
      kept.set(currency, new Prices(currency, await readPrices(sql, currency), found.made_up));
    }
    return kept.get(currency) as Prices;
  }
}
