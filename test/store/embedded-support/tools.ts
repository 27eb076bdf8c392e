import { join } from "node:path";
import postgres from "postgres";

/** The first value of the statement's first row, over a connection of its own. */
export async function ask(socketDirectory: string, statement: string): Promise<unknown> {
  const sql = postgres({ host: socketDirectory, port: 5432, user: "postgres", database: "postgres", max: 1 });
  try {
    return (await sql.unsafe(statement).values())[0]?.[0];
  } finally {
    await sql.end();
  }
}

/** A command in a process group of its own, as a shell would start it. */
export function spawnMember(dataDirectory: string, env: Record<string, string> = {}) {
  const child = Bun.spawn([process.execPath, join(import.meta.dir, "member.ts"), dataDirectory], {
    env: { ...process.env, ...env },
    stderr: "inherit",
    detached: true,
  });
  const joined = child.stdout
    .getReader()
    .read()
    .then(({ value }) => new TextDecoder().decode(value).trim());
  async function signalGroup(signal: NodeJS.Signals): Promise<number> {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
    return child.exited;
  }
  return { joined, signalGroup };
}
