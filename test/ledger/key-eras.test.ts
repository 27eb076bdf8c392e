import { expect, test } from "bun:test";
import { VarintReader, VarintWriter } from "../../src/runtime/varints.ts";
import { pick, seededRandom } from "../../src/simulator/random.ts";
import { entriesDownFrom } from "../../src/store/ledger/entries.ts";
import { ERA_BITS, insertKeys } from "../../src/store/ledger/keys.ts";
import { insertPages, keysOfPage, OpenPage } from "../../src/store/ledger/pages.ts";
import { createDatabase } from "../support/database.ts";

const ERA = 2 ** ERA_BITS;
// Whole pages start in the last block of an era and in the first of the next. Some eras have none.
const BLOCKS = [5, ERA - 1, ERA, ERA + 1, 2 * ERA - 7, 5 * ERA, 15 * ERA + 9, 2 ** 31 - 2];
const EACH = 1100;

test("a filter finds its entries in every era of blocks, in order, wherever the search starts and ends", async () => {
  const { sql } = await createDatabase();
  const random = seededRandom(3);
  const entries = BLOCKS.flatMap((number) =>
    Array.from({ length: EACH }, (_, place) => ({
      account: "exchange",
      kind: number === 5 * ERA && place === 500 ? "escrow_release" : "transfer",
      number,
      place,
      counterparty: random() < 0.004 ? "rare" : "usual",
      trxId: null,
      memo: pick(random, [null, `order ${number}`]),
      changes: { balance: pick(random, [1n, -1n]) },
    })),
  );
  const written = new OpenPage();
  const pages = entries.flatMap((entry) => written.add(entry, { number: entry.number, time: 0, rate: 1n }) ?? []);
  await insertPages(sql, pages);
  await insertKeys(sql, pages.flatMap(keysOfPage));
  const [page, saved] = [new OpenPage(), new VarintWriter()];
  written.save(saved);
  page.restore(new VarintReader(saved.bytes));

  const placeOf = ({ number, place }) => `${number} ${place}`;
  for (const [filter, isWanted] of [
    [{ counterparty: "rare" }, ({ counterparty }) => counterparty === "rare"],
    [{ memo: `order ${ERA}` }, ({ memo }) => memo === `order ${ERA}`],
    [{ kinds: ["escrow_release"] }, ({ kind }) => kind === "escrow_release"],
    [{ direction: "out" }, ({ changes }) => changes.balance < 0n],
  ]) {
    expect(entries.some(isWanted)).toBe(true);
    for (const [downTo, block] of [
      [0, 2 ** 31 - 1],
      [ERA, 5 * ERA],
      [ERA - 1, ERA - 1],
      [ERA + 2, 9 * ERA],
    ]) {
      const found = await Array.fromAsync(entriesDownFrom({ sql }, "exchange", { page }, { block, downTo, filter }));
      const expected = entries.filter((entry) => isWanted(entry) && entry.number >= downTo && entry.number <= block);
      expect(found.flat().map(({ entry }) => placeOf(entry))).toEqual(expected.map(placeOf).reverse());
    }
  }
});
