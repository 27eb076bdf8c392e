import { expect, test } from "bun:test";
import { chainWith, curation, databaseWith, transfer } from "../../support/chains.ts";
import { startApi } from "../../support/services.ts";
import { until } from "../../support/tools.ts";
import { openStream, rest } from "../../support/v2.ts";

const rewards = (count) => ({ virtual: Array.from({ length: count }, (_, index) => curation(`curator${index % 50}`)) });
const longMemos = {
  transactions: Array.from({ length: 15 }, () => [transfer("alice", "bob", "1.000", "m".repeat(2000))]),
};
const CONTENTS = { 2: rewards(4500), 3: rewards(2000), 4: rewards(1) };
for (let block = 10; block < 30; block++) CONTENTS[block] = longMemos;
const apiWith = async (env = {}) => startApi(await databaseWith(chainWith(60, CONTENTS)), env);
const upTo = (count) => Array.from({ length: count }, (_, index) => index);

test("blocks above the limit of events or bytes are refused, and can be counted, paged and streamed", async () => {
  const api = await apiWith();
  const body = JSON.stringify({ ranges: Array(2).fill({ from: 3, to: 3 }) });
  for (const [path, init] of [
    ["block?height=2"],
    ["block-range?from=3&to=4"],
    ["block-range?from=10&to=29"],
    ["block-ranges", { method: "POST", body }],
  ]) {
    expect((await rest(api, `availability/${path}`, init)).error).toMatchObject({
      code: 413,
      message: expect.stringContaining("from_seq"),
    });
  }
  expect((await rest(api, "availability/block?height=3")).events).toHaveLength(2000);
  expect((await rest(api, "availability/block-range?from=10&to=19")).blocks).toHaveLength(10);
  expect((await rest(api, "availability/block?height=3&from_seq=0")).nextSeq).toBeUndefined();
  expect((await rest(api, "availability/block?height=3&from_seq=4000000000")).status).toBe(200);

  const pages = [];
  for (let seq = 0; seq !== undefined; seq = pages.at(-1).nextSeq)
    pages.push(await rest(api, `availability/block?height=2&from_seq=${seq}`));
  expect(pages.map(({ events }) => events.length)).toEqual([2000, 2000, 500]);
  expect(pages.flatMap(({ events }) => events.map(({ blockSeq = 0 }) => blockSeq))).toEqual(upTo(4500));

  expect((await rest(api, "explorer/search?query=2")).blocks).toMatchObject([{ height: "2", eventCount: 4500 }]);
  expect((await rest(api, "availability/transaction?height=10&index=1")).events).toHaveLength(2);

  const stream = await openStream(api, "events?from=1&op_types=curation_reward");
  await until(() => stream.frames.length >= 6501);
  expect(stream.frames.map(({ id }) => id)).toEqual([
    ...upTo(4500).map((seq) => `2-${seq}`),
    ...upTo(2000).map((seq) => `3-${seq}`),
    "4-0",
  ]);
});
