import { DAY_SECONDS, formatTime, parseTypedTime } from "../events/time.ts";

interface Period {
  from?: string | null;
  to?: string | null;
}

// The API refuses two ends that are more than 366 days apart.
const LONGEST = 366 * DAY_SECONDS;
const BEFORE_LAUNCH = Date.UTC(2020, 0) / 1000;

function longEnds({ from, to }: Period): [number, number] | undefined {
  const [start, end] = [parseTypedTime(from ?? ""), parseTypedTime(to ?? "")];
  return start !== undefined && end !== undefined && end - start > LONGEST ? [start, end] : undefined;
}

/** The period in parts that the API takes, oldest first. */
export function partsOf(period: Period): Period[] {
  const ends = longEnds(period);
  if (!ends) return [{ from: period.from, to: period.to }];
  if (ends[0] < BEFORE_LAUNCH) return [{ to: period.to }];
  const parts = [];
  for (let start = ends[0]; start < ends[1] && start < Date.now() / 1000; start += LONGEST)
    parts.push({ from: formatTime(start), to: formatTime(Math.min(start + LONGEST, ends[1])) });
  return parts;
}

/** A page of a list that is newest first. A long period is asked for without its start, and cut here. */
export async function pageWithin<Request extends Period, Item extends { timestamp: string }>(
  request: Request,
  ask: (request: Request) => Promise<{ items: Item[]; next_cursor: string | null }>,
): Promise<{ items: Item[]; next_cursor: string | null }> {
  const ends = longEnds(request);
  if (!ends) return ask(request);
  const page = await ask({ ...request, from: null });
  const items = page.items.filter(({ timestamp }) => Date.parse(timestamp) / 1000 >= ends[0]);
  return { items, next_cursor: items.length < page.items.length ? null : page.next_cursor };
}
