import { expect, test } from "bun:test";
import { once } from "node:events";
import { Pace } from "../../src/node/pool/pace.ts";

test("every thread draws on one budget for a node, and other nodes have their own", async () => {
  const [name, startedAt] = [crypto.randomUUID(), Date.now()];
  new Pace({ name }, 10).charge(10_000);
  const path = JSON.stringify(Bun.resolveSync("../../src/node/pool/pace.ts", import.meta.dir));
  const source = `import { Pace } from ${path}; new Pace({ name: "${name}" }, 10).charge(10_000); postMessage(0);`;
  const worker = new Worker(URL.createObjectURL(new Blob([source])));
  await once(worker, "message");
  worker.terminate();
  expect(new Pace({ name }, 10).until).toBeGreaterThanOrEqual(startedAt + 2_000_000);
  expect(new Pace({ name: crypto.randomUUID() }, 10).until).toBe(0);
});
