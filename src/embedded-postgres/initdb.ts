import { closeSync, existsSync, fsyncSync, openSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { FatalError } from "../runtime/errors.ts";
import { type Cluster, createOwnedDirectory, runAsOwner } from "./owner.ts";

const INITDB_ARGUMENTS: string[] = [
  "--username=postgres",
  "--encoding=UTF8",
  "--locale=C",
  // The socket lies inside the private data directory, whose permissions do the authenticating.
  "--auth-local=trust",
  "--auth-host=reject",
];

/** The major version that made the cluster, or undefined where there is no cluster yet. */
export function majorVersionOf(directory: string): number | undefined {
  if (!existsSync(directory) || readdirSync(directory).length === 0) return undefined;
  const file = join(directory, "PG_VERSION");
  const major = existsSync(file) ? Number.parseInt(readFileSync(file, "utf8"), 10) : Number.NaN;
  if (Number.isNaN(major)) {
    throw new FatalError(`${directory} is not a PostgreSQL cluster: move it away or choose another WALLET_DATA_DIR`);
  }
  return major;
}

/** Builds the cluster beside its place and renames it, so that it is either whole or absent. */
export async function initCluster(cluster: Cluster): Promise<void> {
  const draftPrefix = `${cluster.directory}.initdb-`;
  removeAbandonedDrafts(draftPrefix);
  const draft = createOwnedDirectory(draftPrefix);
  try {
    await runAsOwner({ ...cluster, directory: draft }, "initdb", INITDB_ARGUMENTS);
    renameSync(draft, cluster.directory);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
  const parent = openSync(dirname(cluster.directory), "r");
  fsyncSync(parent);
  closeSync(parent);
}

function removeAbandonedDrafts(draftPrefix: string): void {
  const parent = dirname(draftPrefix);
  for (const name of readdirSync(parent)) {
    if (!name.startsWith(basename(draftPrefix))) continue;
    try {
      rmSync(join(parent, name), { recursive: true, force: true });
    } catch {
      // The initdb of a killed command may still be writing there. A leftover draft harms nothing.
    }
  }
}
