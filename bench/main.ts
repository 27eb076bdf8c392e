import { availableParallelism, cpus } from "node:os";
import { Argument, Command } from "commander";
import { archiveEvents, archiveReady } from "./sections/archive.ts";
import { books } from "./sections/books.ts";
import { ceilings } from "./sections/ceilings.ts";
import { cost } from "./sections/cost.ts";
import { crowded } from "./sections/crowded.ts";
import { ledgerExports } from "./sections/exports.ts";
import { filters } from "./sections/filters.ts";
import { firstReads } from "./sections/first-reads.ts";
import { latency } from "./sections/latency.ts";
import { ledger, ledgerScale } from "./sections/ledger.ts";
import { ledgerLatency } from "./sections/ledger-latency.ts";
import { ledgerLimits } from "./sections/ledger-limits.ts";
import { load, smallLoad } from "./sections/load.ts";
import { mainnet } from "./sections/mainnet.ts";
import { micro } from "./sections/micro.ts";
import { migration } from "./sections/migration.ts";
import { overload } from "./sections/overload.ts";
import { pool } from "./sections/pool.ts";
import { proofs } from "./sections/proofs.ts";
import { reads, readsScale } from "./sections/reads.ts";
import { ready } from "./sections/ready.ts";
import { rehearsal, SHORT_RUN } from "./sections/rehearsal.ts";
import { scale } from "./sections/scale.ts";
import { schedule } from "./sections/schedule.ts";
import { streams } from "./sections/streams.ts";
import { wallet } from "./sections/wallet.ts";
import { startCluster } from "./support/cluster.ts";
import { missed, options } from "./support/report.ts";

const USUAL = { load, mainnet };
const SECTIONS = {
  ...USUAL,
  "small-load": smallLoad,
  ready,
  rehearsal,
  schedule,
  archive: archiveReady,
  "archive-dense": archiveEvents,
  ceilings,
  crowded,
  pool,
  latency,
  filters,
  "first-reads": firstReads,
  reads,
  "reads-scale": readsScale,
  cost,
  overload,
  wallet,
  streams,
  proofs,
  ledger,
  "ledger-latency": ledgerLatency,
  "ledger-limits": ledgerLimits,
  "ledger-scale": ledgerScale,
  exports: ledgerExports,
  books,
  micro,
  scale,
  migration,
};

const program = new Command("bun run bench")
  .description("Measure the product against its targets. Without an argument, the headline sections.")
  .option("--rounds <count>", "repeat each comparison, and give the medians", Number, 1)
  .option("--blocks <count>", "the length of the rehearsal; mainnet has 64000000", Number, SHORT_RUN)
  .addArgument(new Argument("[sections...]").choices([...Object.keys(SECTIONS), "all"]))
  .parse();
const { args } = program;
Object.assign(options, program.opts());
const names = args.includes("all") ? Object.keys(SECTIONS) : args.length > 0 ? args : Object.keys(USUAL);

console.log(`Bun ${Bun.version}, ${availableParallelism()} cores (${cpus()[0]?.model})`);
await using cluster = await startCluster();
process.on("SIGINT", () => void cluster[Symbol.asyncDispose]().then(() => process.exit(130)));
for (const name of names) await SECTIONS[name](cluster);
console.log(missed.length > 0 ? `\nMissed: ${missed.join("; ")}` : "\nEvery target measured was met.");
process.exitCode = missed.length > 0 ? 1 : 0;
