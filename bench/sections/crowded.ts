import { randomBytes } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { backfill } from "../support/backfill.ts";
import { CHAINS } from "../support/chains.ts";
import type { BenchCluster } from "../support/cluster.ts";
import { command, run, startNodes } from "../support/processes.ts";
import { figure, heading } from "../support/report.ts";

export async function crowded(cluster: BenchCluster): Promise<void> {
  const { blocks } = CHAINS.crowded;
  await using nodes = await startNodes({ chain: "crowded", head: blocks, onDemand: true });
  await using database = await cluster.createDatabase();
  const loaded = await backfill(database, nodes, blocks);
  const [{ accounts }] = await database.sql`select count(*)::integer as accounts from accounts`;
  heading(`${accounts} accounts, ${loaded.events} events`);
  figure("peak memory of the backfill, crowded", loaded.peakMegabytes, "MB", { atMost: 500 });
  const keyFile = join(tmpdir(), `wallet-bench-key-${process.pid}`);
  writeFileSync(keyFile, randomBytes(32).toString("hex"));
  const sealed = await run(command("seal"), { ...database.env, PROOF_KEY_FILE: keyFile }).finally(() =>
    rmSync(keyFile),
  );
  const [{ checkpoints }] = await database.sql`select count(*)::integer as checkpoints from checkpoints`;
  if (checkpoints === 0) throw new Error("nothing was sealed");
  figure("peak memory of the first seal, crowded", sealed.peakMegabytes, "MB", { atMost: 500 });
  figure("backfill", loaded.seconds, "s");
  figure("first seal", sealed.seconds, "s");
}
