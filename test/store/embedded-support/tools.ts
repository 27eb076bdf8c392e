import { join } from "node:path";
import pino from "pino";
import postgres from "postgres";

export function recordingLog() {
  const lines: { level: number; msg: string }[] = [];
  return { lines, log: pino({}, { write: (line: string) => void lines.push(JSON.parse(line)) }) };
}

/** The first value of the statement's first row, over a connection of its own. */
export async function ask(socketDirectory: string, statement: string): Promise<unknown> {
  const sql = postgres({ host: socketDirectory, port: 5432, user: "postgres", database: "postgres", max: 1 });
  try {
    return (await sql.unsafe(statement).values())[0]?.[0];
  } finally {
    await sql.end();
  }
}

export async function until(condition: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 30_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${condition}`);
    await Bun.sleep(10);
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
