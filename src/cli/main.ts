#!/usr/bin/env -S bun --no-env-file
import { Command } from "commander";
import { settingsHelp } from "../config/documents.ts";
import type { Group } from "../config/schema.ts";
import { PROGRAM, VERSION } from "../version.ts";
import { runCommand } from "./context.ts";

const program = new Command(PROGRAM).description("Exact wallet history for the Blurt blockchain.").version(VERSION);

function command(name: string, description: string, groups: Group[]): Command {
  return program
    .command(name)
    .description(description)
    .addHelpText("after", settingsHelp([...groups, "Logs"]));
}

// Each command is imported when it runs, so that a process loads only its own role.
command("demo", "Run everything offline, on a recorded and then simulated chain.", ["API"]).action(async () =>
  runCommand((await import("./demo.ts")).demoCommand),
);
command("start", "Run the indexer and the API.", ["Node", "Database", "Indexer", "API"]).action(async () =>
  runCommand((await import("./start.ts")).startCommand),
);
command("indexer", "Follow the chain and store its wallet events.", ["Node", "Database", "Indexer"]).action(async () =>
  runCommand((await import("./indexer.ts")).indexerCommand),
);
command("backfill", "Load a range of history in parallel, and exit.", ["Node", "Database", "Backfill"]).action(
  async () => runCommand((await import("./backfill.ts")).backfillCommand),
);
command("api", "Answer wallets from the database.", ["Node", "Database", "API"]).action(async () =>
  runCommand((await import("./api.ts")).apiCommand),
);
command("migrate", "Bring the database schema up to date, and exit.", ["Database"]).action(async () =>
  runCommand((await import("./migrate.ts")).migrateCommand),
);

await program.parseAsync();
