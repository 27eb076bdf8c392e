// Times /health and another wallet until its input ends. A process of its own, so that the heavy client's work is not in the times.
import { nodeTime } from "../../src/simulator/blocks.ts";
import { post } from "../support/rpc.ts";

export interface Sample {
  at: number;
  ms: number;
  ok: boolean;
}

const [url, newestTime] = process.argv.slice(2);
const input = { ended: false };

/** At a fixed pace, whatever comes back: waiting for each answer would hide a stall. */
async function sample(everyMs: number, ask: (index: number) => Promise<boolean>): Promise<Sample[]> {
  await ask(0);
  const samples: Promise<Sample>[] = [];
  while (!input.ended) {
    const [at, startedAt] = [Date.now(), performance.now()];
    const answered = ask(samples.length + 1).catch(() => false);
    samples.push(answered.then((ok) => ({ at, ms: performance.now() - startedAt, ok })));
    await Bun.sleep(everyMs);
  }
  return Promise.all(samples);
}

const sampling = Promise.all([
  sample(25, async () => (await (await fetch(`${url}/health`)).json()).ok === true),
  // Within its own rate, and each with another `to`, so that it needs the database.
  sample(125, async (index) => {
    const to = `${nodeTime(Number(newestTime) - index)}Z`;
    return (await post(url, "get_wallet_history", { account: "user-3", to })).result?.items.length === 50;
  }),
]);
await Bun.stdin.text();
input.ended = true;
const [health, wallet] = await sampling;
await Bun.write(Bun.stdout, JSON.stringify({ health, wallet }));
