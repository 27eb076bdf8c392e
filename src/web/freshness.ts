import type { Status } from "../contract/answers.ts";
import { formatDuration } from "../events/time.ts";
import { readableTime } from "./clock.ts";
import { byId, element, retryAll } from "./dom.ts";
import { readStatus } from "./indexer.ts";
import { grouped } from "./wording.ts";

export const STALE_SECONDS = 300;
const POLL_MS = { up: 30_000, down: 2000 };

let wasDown = false;
let timer: ReturnType<typeof setTimeout> | undefined;

/** Keeps the header's line up to date. */
export async function refreshStatus(): Promise<Status> {
  try {
    const status = await readStatus();
    settle(false, ...describe(status));
    return status;
  } catch (error) {
    settle(true, warning("The indexer does not answer."));
    throw error;
  }
}

/** Each answer is a "status" event, at which marks may be renewed. */
export function watchServer(): void {
  refreshStatus().then(
    () => dispatchEvent(new Event("status")),
    () => undefined,
  );
}

/** Once the server is back from an outage, whatever failed is loaded again. */
function settle(isDown: boolean, ...line: (HTMLElement | string)[]): void {
  const isBack = wasDown && !isDown;
  wasDown = isDown;
  if (isBack) retryAll();
  byId("freshness").replaceChildren(...line);
  clearTimeout(timer);
  timer = setTimeout(watchServer, isDown ? POLL_MS.down : POLL_MS.up);
}

function describe({ indexed_block, lag_seconds, complete, first_time }: Status): (HTMLElement | string)[] {
  if (!indexed_block) return [warning("Nothing is indexed yet.")];
  const age = `Up to block ${grouped(indexed_block)}, ${formatDuration(lag_seconds)} ago. `;
  return [
    lag_seconds > STALE_SECONDS ? warning(`${age}Newer events are missing. `) : age,
    complete ? "" : warning(`History, totals and exports reach back only to ${readableTime(first_time)}.`),
  ];
}

function warning(text: string): HTMLElement {
  return element("span", { class: "warning" }, text);
}
