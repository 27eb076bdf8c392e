import { expect, test } from "bun:test";
import { StagesDisplay } from "../../src/cli/stages-display.ts";
import { formatDuration } from "../../src/events/time.ts";
import { recordingLog } from "../support/tools.ts";

test.skipIf(process.stdout.isTTY)("the time left is the slowest stage's, and a standstill is not logged again", () => {
  const { log, lines } = recordingLog();
  const display = new StagesDisplay(log);
  for (const [seconds, history, ledger] of [
    [0, 0, 0],
    [5, 250, 50],
    [10, 500, 100],
    [30, 500, 100],
  ]) {
    const stages = [
      { name: "history", done: history, total: 1000 },
      { name: "ledger", done: ledger, total: 1000 },
    ];
    display.show(stages, seconds * 1000);
  }
  expect(lines.map(({ msg, time_left }) => [msg, time_left])).toEqual([
    ["loading: history 0%, ledger 0%", "unknown"],
    ["loading: history 50%, ledger 10%", formatDuration(90)],
  ]);
});
