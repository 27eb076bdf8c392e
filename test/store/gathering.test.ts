import { expect, test } from "bun:test";
import { setImmediate } from "node:timers/promises";
import { Gathering } from "../../src/store/read/gathering.ts";

test("behind two slow groups the next grows until it is full or one ends, and other keys do not wait", async () => {
  const [gathering, reads] = [new Gathering(), []];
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
  for (const { answer } of reads) answer();
  expect(await Promise.all(answers)).toEqual([-1, "failed", -3, -4, -5, -6, -7, -8, -9, -10, -11]);
});
