import { expect, test } from "bun:test";
import { Writable } from "node:stream";
import { setImmediate } from "node:timers/promises";
import { LargeMessages } from "../../../src/api/v2/grpc-large-messages.ts";

test("streams take turns with large messages, and a reader that is dropped makes room", async () => {
  const large = new LargeMessages(10_000);
  const finishers = [];
  const readers = [0, 1, 2, 3].map(
    () => new Writable({ objectMode: true, write: (_, __, done) => finishers.push(done) }),
  );
  const sent = readers.map((reader, index) =>
    large.send(reader, new Uint8Array((index < 3 ? 7 : 40) * 2 ** 20), () => {}),
  );
  const begunAfter = async (step) => {
    step();
    await setImmediate();
    return finishers.length;
  };
  expect(await begunAfter(() => {})).toBe(2);
  expect(await begunAfter(() => readers[0].destroy())).toBe(3);
  expect(await begunAfter(finishers[1])).toBe(3);
  // One that is larger than all the room goes alone.
  expect(await begunAfter(finishers[2])).toBe(4);
  finishers[3]();
  await Promise.all(sent);
});
