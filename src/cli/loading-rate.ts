import { pause } from "../runtime/waiting.ts";

const POLL_MS = 100;
const LEAST_SPAN_MS = 2000;

/**
 * Blocks a second by which `countLeft` falls; 0 if it does not within `longestMs`. Loaders commit thousands of blocks
 * at a time, so the span runs from one commit to another where it can.
 */
export async function measureRate(
  countLeft: () => Promise<number>,
  longestMs: number,
  signal: AbortSignal,
): Promise<number> {
  const sample = async () => ({ left: await countLeft(), at: performance.now() });
  const start = await sample();
  const commits: (typeof start)[] = [];
  let now = start;
  const span = (): number => (commits.at(-1)?.at ?? 0) - (commits[0]?.at ?? 0);
  while (now.left > 0 && span() < LEAST_SPAN_MS && now.at - start.at < longestMs) {
    await pause(POLL_MS, signal);
    signal.throwIfAborted();
    const before = now;
    now = await sample();
    if (now.left !== before.left) commits.push(now);
  }
  const [from = start, to = now] = span() >= LEAST_SPAN_MS ? [commits[0], commits.at(-1)] : [];
  return to.left < from.left ? ((from.left - to.left) * 1000) / (to.at - from.at) : 0;
}
