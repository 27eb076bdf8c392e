import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { NEW_CONNECTION } from "../contenders/plain-fetch.ts";
import type { ChainName } from "./chains.ts";
import type { Digest } from "./digest.ts";

type Env = Record<string, string | number>;

export interface Run {
  /** From the start of the process to its exit. */
  seconds: number;
  peakMegabytes: number;
  stdout: string;
}

export const script = (path: string): string[] => [
  process.execPath,
  "--no-env-file",
  join(import.meta.dir, "..", path),
];
export const command = (...args: string[]): string[] => [...script("../src/cli/main.ts"), ...args];

// Away from the checkout, so that a contributor's .env has no say.
function spawn(argv: string[], env: Env) {
  const values = Object.entries(env).map(([name, value]) => [name, String(value)]);
  return Bun.spawn(argv, {
    env: { PATH: process.env.PATH, ...Object.fromEntries(values) },
    cwd: tmpdir(),
    stderr: "inherit",
  });
}

/** In MB; 0 where there is no /proc. The exit status's own figure would include the parent's memory at the fork. */
export function peakMemoryOf(pid: number): number {
  try {
    return (Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) * 1024) / 1e6;
  } catch {
    return 0;
  }
}

export async function run(argv: string[], env: Env): Promise<Run> {
  const startedAt = performance.now();
  const child = spawn(argv, env);
  let peakMegabytes = 0;
  const watch = setInterval(() => {
    peakMegabytes = peakMemoryOf(child.pid) || peakMegabytes;
  }, 50);
  const stdout = await child.stdout.text();
  clearInterval(watch);
  if ((await child.exited) !== 0) throw new Error(`${argv.join(" ")} failed:\n${stdout}`);
  return { seconds: (performance.now() - startedAt) / 1000, peakMegabytes, stdout };
}

/** Starts a server, and waits for it to print its URL. */
export async function serve(argv: string[], env: Env, announcement: RegExp) {
  const child = spawn(argv, env);
  const announced = Promise.withResolvers<string>();
  void (async () => {
    for await (const chunk of child.stdout) {
      const url = announcement.exec(Buffer.from(chunk).toString())?.[1];
      if (url) announced.resolve(url);
    }
    announced.reject(new Error(`${argv.join(" ")} ended before it listened`));
  })();
  return {
    url: await announced.promise,
    pid: child.pid,
    async [Symbol.asyncDispose]() {
      child.kill();
      await child.exited;
    },
  };
}

export function startApi(env: Env) {
  return serve(
    command("api"),
    { API_BIND_PORT: 0, GRPC_BIND_PORT: 0, WALLET_API_RATE_RPS: 0, ...env },
    /"url":"([^"]+)"[^\n]*API listening/,
  );
}

export interface NodeOptions {
  chain: ChainName;
  head: number;
  /** So many nodes, on one chain. */
  count?: number;
  cap?: { latencyMs: number; atOnce: number };
  requestsPerSecond?: number;
  /** Each reply takes as long as blurtd would take. */
  blurtdCosts?: boolean;
  /** For a chain too long to hold: each reply is put together from rendered pieces when it is asked for. */
  onDemand?: boolean;
  /** Renders `get_block` beforehand too, for the blocks that have transactions. */
  signedAhead?: boolean;
}

/** Nodes in another process, with their replies rendered beforehand. */
export async function startNodes(options: NodeOptions) {
  const server = await serve([...script("node/serve.ts"), JSON.stringify(options)], {}, /^(http.*)\n/);
  const urls = server.url.split(",");
  async function ask(method: string, blocks: number) {
    const body = JSON.stringify({ method, params: [blocks] });
    return (await fetch(urls[0], { ...NEW_CONNECTION, method: "POST", body })).json();
  }
  const expected = (blocks: number): Promise<Digest> => ask("digest", blocks);
  const countWithTransactions = async (blocks: number): Promise<number> =>
    (await ask("with_transactions", blocks)).length;
  return { ...server, urls, expected, countWithTransactions };
}

export type Nodes = Awaited<ReturnType<typeof startNodes>>;
