import { Command } from "commander";
import { runCleanups } from "../support/cleanup.ts";
import { stopCluster } from "../support/database.ts";
import { simulate } from "./simulation.ts";

const { first, seeds, jobs } = new Command("bun run soak")
  .description("Run the fault simulation for many seeds, and print each that fails.")
  .option("--first <seed>", "the first seed", Number, 1)
  .option("--seeds <count>", "how many seeds", Number, 200)
  .option("--jobs <count>", "simulations at once, each job on its own PostgreSQL", Number, 3)
  .parse()
  .opts();

async function runSeeds() {
  let failures = 0;
  for (let seed = first; seed < first + seeds; seed++) {
    const startedAt = Date.now();
    try {
      const { answers } = await simulate(seed);
      console.log(
        `seed ${seed} passed in ${Math.round((Date.now() - startedAt) / 1000)} s; ${answers} answers checked`,
      );
    } catch (error) {
      failures++;
      console.log(`seed ${seed} FAILED; again: bun run soak --first ${seed} --seeds 1\n${error.message.slice(-9000)}`);
    }
    await runCleanups();
  }
  await stopCluster();
  return failures === 0;
}

async function runJobs() {
  const starts = Array.from({ length: jobs + 1 }, (_, job) => first + Math.floor((seeds * job) / jobs));
  const children = starts.slice(1).map((end, job) => {
    const flags = ["--first", starts[job], "--seeds", end - starts[job], "--jobs", 1].map(String);
    return Bun.spawn([process.execPath, import.meta.path, ...flags], { stdout: "inherit" }).exited;
  });
  const passed = (await Promise.all(children)).every((code) => code === 0);
  console.log(passed ? `All ${seeds} seeds passed.` : "Some seeds FAILED.");
  return passed;
}

process.exit((await (jobs > 1 && seeds > 1 ? runJobs() : runSeeds())) ? 0 : 1);
