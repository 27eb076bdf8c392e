// The API limits how far apart two ends may be, but not a period with one end. These read the ledger for any period.
import { maxDaysIn } from "../client/long-periods.ts";
import type { BalancePoint, LedgerPage } from "../contract/ledger.ts";
import { type Interval, startOfInterval } from "../contract/series.ts";
import { formatTime, secondsOf } from "../events/time.ts";
import { client } from "./indexer.ts";
import type { Query } from "./search.ts";

const PAGE_SIZE = 25;

function orIfTooLong<Answer>(answer: Promise<Answer>, otherwise: () => Promise<Answer>): Promise<Answer> {
  return answer.catch((error) => (maxDaysIn(error) ? otherwise() : Promise.reject(error)));
}

export function readEntries(query: Query, cursor: string | null): Promise<LedgerPage> {
  const { account, from, to, counterparty, direction, kinds } = query;
  const request = { account, to, counterparty, direction, kinds, cursor, limit: PAGE_SIZE };
  return orIfTooLong<LedgerPage>(client.getLedger({ ...request, from }), async () => {
    const page = await client.getLedger(request);
    const items = page.items.filter(({ timestamp }) => timestamp >= (from as string));
    return { ...page, items, next_cursor: items.length < page.items.length ? null : page.next_cursor };
  });
}

export function readBalanceSeries({ account, from, to }: Query, interval: Interval): Promise<BalancePoint[]> {
  const read = async (from: string | null, to: string | null): Promise<BalancePoint[]> =>
    (await client.getBalanceSeries({ account, from, to, interval })).series;
  return orIfTooLong(read(from, to), async () => {
    const lastStart = formatTime(startOfInterval(secondsOf(to as string) - 1, interval));
    const [onwards, last] = await Promise.all([read(from, null), read(lastStart, to)]);
    return [...onwards.filter(({ start }) => start < lastStart), ...last];
  });
}
