import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { isRoot } from "./owner.ts";

/** What finding and installing PostgreSQL depend on, gathered so that tests can stand in another machine. */
export interface Machine {
  path: string;
  /** Glob patterns for the bin directories that packages keep off the PATH. */
  packageDirectories: string[];
  /** Where micromamba or conda installs for us. */
  condaPrefix: string;
  isRoot: boolean;
  confirm(question: string): Promise<boolean>;
}

const PACKAGE_DIRECTORIES: string[] = [
  "/usr/lib/postgresql/*/bin",
  "/usr/pgsql-*/bin",
  "/opt/homebrew/opt/postgresql*/bin",
  "/usr/local/opt/postgresql*/bin",
  "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
];

export function thisMachine(): Machine {
  // The account that root borrows for the server cannot enter root's home.
  const programs = isRoot() ? "/opt" : join(homedir(), ".local", "share");
  return {
    path: process.env.PATH ?? "",
    packageDirectories: PACKAGE_DIRECTORIES,
    condaPrefix: join(programs, "blurt-wallet-indexer-postgresql"),
    isRoot: isRoot(),
    confirm: confirmOnTerminal,
  };
}

/** Without a terminal, and on Ctrl-C or Ctrl-D, the answer is no. */
async function confirmOnTerminal(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    terminal.on("close", () => resolve(""));
    terminal.question(`${question} [y/N] `, resolve);
  });
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
