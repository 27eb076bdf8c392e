import { expect, jest, test } from "bun:test";
import { setImmediate } from "node:timers/promises";
import { Gathering } from "../../src/store/read/gathering.ts";

test("while two groups are being read the next fills up for a moment, and other keys do not wait", async () => {
  jest.useFakeTimers();
  using _ = { [Symbol.dispose]: () => jest.useRealTimers() };
  const [gathering, reads] = [new Gathering({ most: 6, busy: 2 }), []];
  function read(questions) {
    const { promise, resolve, reject } = Promise.withResolvers();
    reads.push({ questions: [...questions], answer: () => resolve(questions.map((number) => -number)), reject });
    return promise;
  }
  const answers = [];
  async function askInTurn(key, ...numbers) {
    for (const number of numbers) {
      answers.push(gathering.ask(key, number, read).catch(() => "failed"));
      await setImmediate();
    }
  }
  const groups = () => reads.map(({ questions }) => questions);

  await askInTurn("slow", 1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
  await askInTurn("other", 11);
  expect(groups()).toEqual([[1], [2], [3, 4, 5, 6, 7, 8], [11]]);
  reads[0].answer();
  reads[1].reject(new Error("no"));
  await setImmediate();
  expect(groups().at(-1)).toEqual([9, 10]);
  await askInTurn("slow", 12);
  expect(groups()).toHaveLength(5);
  jest.advanceTimersByTime(10);
  await setImmediate();
  expect(groups().at(-1)).toEqual([12]);
  for (const { answer } of reads) answer();
  expect(await Promise.all(answers)).toEqual([-1, "failed", -3, -4, -5, -6, -7, -8, -9, -10, -11, -12]);
});
