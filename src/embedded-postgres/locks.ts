import { Database } from "bun:sqlite";

/**
 * A file lock that the kernel releases when its holder dies. Bun has no flock, but a transaction on an empty SQLite
 * file is one. Nothing else may open the file: closing any descriptor of it drops the whole process's locks.
 */
export interface Lock {
  release(): void;
}

export type LockMode = "shared" | "exclusive";

const TAKE: Record<LockMode, string[]> = {
  shared: ["BEGIN", "SELECT count(*) FROM sqlite_master"],
  exclusive: ["PRAGMA journal_mode = MEMORY", "BEGIN EXCLUSIVE"],
};

/** Keeps the garbage collector from closing a connection, and so releasing its lock. */
const held: Set<Database> = new Set();

export function tryLock(file: string, mode: LockMode): Lock | undefined {
  const database = new Database(file, { create: true });
  try {
    for (const statement of TAKE[mode]) database.run(statement);
  } catch (error) {
    database.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw error;
  }
  held.add(database);
  return {
    release: () => {
      if (held.delete(database)) database.close();
    },
  };
}

export async function waitForLock(file: string, mode: LockMode): Promise<Lock> {
  for (;;) {
    const lock = tryLock(file, mode);
    if (lock) return lock;
    // Two takers can refuse each other; the jitter parts them.
    await Bun.sleep(10 + Math.random() * 30);
  }
}

export async function exclusively<Result>(file: string, work: () => Promise<Result>): Promise<Result> {
  const lock = await waitForLock(file, "exclusive");
  try {
    return await work();
  } finally {
    lock.release();
  }
}
