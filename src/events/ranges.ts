import type { BlockRange } from "./event.ts";

export function contains(range: BlockRange, block: number): boolean {
  return range.first <= block && block <= range.last;
}

export function countBlocks(ranges: readonly BlockRange[]): number {
  return ranges.reduce((count, range) => count + range.last - range.first + 1, 0);
}

/** The parts of `range` that none of `taken` covers, lowest first. */
export function gapsIn(range: BlockRange, taken: readonly BlockRange[]): BlockRange[] {
  const gaps: BlockRange[] = [];
  let next = range.first;
  for (const { first, last } of taken.toSorted((a, b) => a.first - b.first)) {
    if (first > range.last) break;
    if (first > next) gaps.push({ first: next, last: first - 1 });
    next = Math.max(next, last + 1);
  }
  if (next <= range.last) gaps.push({ first: next, last: range.last });
  return gaps;
}

/** The same blocks in the fewest ranges. */
export function mergeRanges(ranges: readonly BlockRange[]): BlockRange[] {
  const everything = { first: 0, last: Number.MAX_SAFE_INTEGER };
  return gapsIn(everything, gapsIn(everything, ranges));
}

export function blockNumbers({ first, last }: BlockRange): number[] {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index);
}

export function formatRange({ first, last }: BlockRange): string {
  return first === last ? `${first}` : `${first}-${last}`;
}

/** For a message: the first few ranges, and how many more there are. */
export function formatRanges(ranges: readonly BlockRange[], shown = 20): string {
  const rest = ranges.slice(shown);
  const more = rest.length > 0 ? ` and ${countBlocks(rest)} more up to ${rest.at(-1)?.last}` : "";
  return ranges.slice(0, shown).map(formatRange).join(", ") + more;
}
