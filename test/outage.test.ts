import { afterEach, expect, setSystemTime, test } from "bun:test";
import { OutageLog } from "../src/runtime/outage.ts";
import { recordingLog } from "./support/tools.ts";

afterEach(() => setSystemTime());

test("a fault that comes and goes never leaves a recovery as the last word, and does not flood the log", () => {
  const { log, lines } = recordingLog();
  const outage = new OutageLog(log, "up");
  for (let flap = 0; flap < 50; flap++) {
    outage.fail("down", "down");
    outage.recover();
  }
  expect(lines.map((line) => line.msg)).toEqual(["down", "up", "down"]);
  setSystemTime(Date.now() + 61_000);
  outage.recover();
  expect(lines.at(-1).msg).toBe("up");
});
