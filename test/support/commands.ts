import { join } from "node:path";
import { afterTest, temporaryDirectory } from "./cleanup.ts";
import { TEST_ENV } from "./services.ts";
import { until } from "./tools.ts";

export const ROOT = join(import.meta.dir, "../..");

/** A process with nothing but the given environment, so that a contributor's own settings have no say. */
export function spawnProcess(argv, env, options = {}) {
  const child = Bun.spawn(argv, {
    env: { PATH: process.env.PATH, ...env },
    stdout: "pipe",
    stderr: "pipe",
    ...options,
  });
  const text = { stdout: "", stderr: "" };
  const drained = ["stdout", "stderr"].map(async (name) => {
    for await (const chunk of child[name].pipeThrough(new TextDecoderStream())) text[name] += chunk;
  });
  const output = () => text.stdout + text.stderr;
  const finished = async () => {
    const code = await child.exited;
    await Promise.all(drained);
    return { code, ...text, output: output() };
  };
  afterTest(async () => {
    child.kill("SIGCONT");
    child.kill("SIGTERM");
    await child.exited;
  });
  const waitFor = (pattern) =>
    until(() => {
      const match = pattern.exec(output());
      if (!match && child.exitCode !== null) throw new Error(`exited before printing ${pattern}:\n${output()}`);
      return match;
    }, 50_000);
  const kill = (signal) => {
    child.kill(signal);
    return finished();
  };
  const apiUrl = async () => (await waitFor(/"url":"([^"]+)"[^\n]*API listening/))[1];
  return { child, output, finished, waitFor, kill, apiUrl };
}

export function startCommand(args, env = {}, cwd = temporaryDirectory()) {
  const argv = [process.execPath, "--no-env-file", join(ROOT, "src/cli/main.ts"), ...args];
  return spawnProcess(argv, { ...TEST_ENV, ...env }, { cwd });
}

export const runCommand = (args, env = {}, cwd = undefined) => startCommand(args, env, cwd).finished();

export const messagesIn = (text) =>
  text
    .split("\n")
    .filter((line) => line.startsWith("{"))
    .map((line) => JSON.parse(line).msg);
