import { expect, test } from "bun:test";
import { ENTRY_KINDS } from "../../src/ledger/entry.ts";
import { SimulatedChain } from "../../src/simulator/chain.ts";
import { pick, seededRandom } from "../../src/simulator/random.ts";
import { UNKEYED_PAGES } from "../../src/store/ledger/keys.ts";
import { searchPages } from "../../src/store/ledger/page-search.ts";
import { PAGE_ENTRIES } from "../../src/store/ledger/pages.ts";
import { curation, databaseWith, startNode, transfer } from "../support/chains.ts";
import { ledgerOf } from "../support/ledger.ts";

const ODD = "é'\\%\u0000";
const HEAD = 180;
const RARE = {
  2: [transfer("early", "exchange", "1.000", "once early")],
  100: [transfer("late", "exchange", "2.000", ODD), transfer("exchange", "late", "3.000", "thanks")],
  140: [transfer("bob", "exchange", "4.000", "payout")],
};

function content(number) {
  const random = seededRandom(number);
  // One block fills several pages.
  const usual = Array.from({ length: number === 120 ? 200 : 20 }, () =>
    random() < 0.8
      ? transfer(pick(random, ["bob", "carol"]), "exchange", "1.000", pick(random, ["", "thanks", `order ${number}`]))
      : transfer("exchange", "dave", "0.500", "payout"),
  );
  const operations = [...usual, ...(RARE[number] ?? [])];
  return { transactions: operations.map((op) => [op]), virtual: number % 50 === 0 ? [curation("exchange")] : [] };
}

async function built() {
  const chain = new SimulatedChain({ head: HEAD, content });
  const database = await databaseWith(chain);
  const ledger = ledgerOf(database, chain, startNode(chain));
  await ledger.build();
  // As if a genesis file without these accounts were stored: their openings are then known to be nothing.
  await database.sql`update ledger_state set state = (state::jsonb || '{"genesis":"given"}')::text`;
  return { database, ledger };
}

const signOf = ({ changes }) => Math.sign(Object.values(changes)[0]);

test("a long ledger's filters give exactly its matching entries, in pages of any size, and read few pages", async () => {
  const { database, ledger } = await built();
  const all = await ledger.entries({ account: "exchange" });
  expect(all.length).toBeGreaterThan(3 * UNKEYED_PAGES * PAGE_ENTRIES);
  const search = { upTo: { block: HEAD, page: 1000 }, downTo: 0, account: "exchange", limit: 1000 };
  for (const [filter, count, mostPages] of [
    [{ memo: "once early" }, 1, 1],
    [{ memo: ODD }, 1, 1],
    [{ memo: "never" }, 0, 0],
    [{ counterparty: "late" }, 2, 2],
    [{ counterparty: "late", direction: "out" }, 1, 1],
    [{ memo: "payout", direction: "in" }, 1, UNKEYED_PAGES + 1],
    [{ memo: "thanks", direction: "out" }, 1, UNKEYED_PAGES + 1],
    [{ kinds: ["curation_reward"] }, 3, 3],
    [{ memo: "thanks" }],
    [{ memo: "thanks", counterparty: "carol" }],
    [{ direction: "out" }],
    [{ direction: "in", kinds: ["transfer"] }],
  ]) {
    const expected = all.filter(
      (entry) =>
        ["memo", "counterparty"].every((field) => !filter[field] || entry[field] === filter[field]) &&
        (!filter.kinds || filter.kinds.includes(entry.kind)) &&
        (!filter.direction || signOf(entry) === (filter.direction === "in" ? 1 : -1)),
    );
    for (const limit of [37, 1000])
      expect(await ledger.entries({ account: "exchange", ...filter, limit })).toEqual(expected);
    const [from, to] = [all.at(-300).timestamp, all[600].timestamp];
    expect(await ledger.entries({ account: "exchange", ...filter, from, to })).toEqual(
      expected.filter(({ timestamp }) => timestamp >= from && timestamp < to),
    );
    if (count === undefined) expect(expected.length).toBeGreaterThan(100);
    else {
      expect(expected).toHaveLength(count);
      expect((await searchPages(database.sql, search, filter, ENTRY_KINDS)).length).toBeLessThanOrEqual(mostPages);
    }
  }
});
