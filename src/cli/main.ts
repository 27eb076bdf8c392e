#!/usr/bin/env -S bun --no-env-file
import { Command, InvalidArgumentError, Option } from "commander";
import { settingsHelp } from "../config/documents.ts";
import { httpUrl, integer } from "../config/kinds.ts";
import type { Group } from "../config/schema.ts";
import { PROGRAM, VERSION } from "../runtime/version.ts";
import { runCommand } from "./context.ts";

const program = new Command(PROGRAM).description("Exact wallet history for the Blurt blockchain.").version(VERSION);

function command(name: string, description: string, groups: Group[]): Command {
  return program
    .command(name)
    .description(description)
    .addHelpText("after", settingsHelp([...groups, "Logs"]));
}

function count(typed: string): number {
  const value = integer(1).parse(typed.trim());
  if (value === undefined) throw new InvalidArgumentError("It must be a whole number from 1.");
  return value;
}

function url(typed: string): string {
  const parsed = httpUrl(typed.trim());
  if (!parsed) throw new InvalidArgumentError("It must be an http:// or https:// URL.");
  return parsed.href;
}

// Each command is imported when it runs, so that a process loads only its own role.
command("demo", "Run everything offline, on a recorded and then simulated chain.", ["API"]).action(async () =>
  runCommand((await import("./serve/demo.ts")).demoCommand),
);
const INDEXING = ["Node", "Database", "Indexer", "Ledger", "Sealing", "Trust", "Backfill"] as const;
command("start", "Run the indexer and the API.", [...INDEXING, "API"]).action(async () =>
  runCommand((await import("./serve/start.ts")).startCommand),
);
command("indexer", "Load and follow the chain, store its wallet events and keep the ledger.", [...INDEXING]).action(
  async () => runCommand((await import("./ingest/indexer.ts")).indexerCommand),
);
command("backfill", "Load a range of history in parallel, and exit.", ["Node", "Database", "Backfill"]).action(
  async () => runCommand((await import("./ingest/backfill.ts")).backfillCommand),
);
command("api", "Answer wallets from the database.", ["Node", "Database", "API"]).action(async () =>
  runCommand((await import("./serve/api.ts")).apiCommand),
);
command("migrate", "Bring the database schema up to date, and exit.", ["Database"]).action(async () =>
  runCommand((await import("./ingest/migrate.ts")).migrateCommand),
);
command("status", "Say what the database holds and how fresh it is.", ["Node", "Database"])
  .option("--json", "print one JSON object, for scripts")
  .action(async (flags) => {
    const { statusCommand } = await import("./status/status.ts");
    await runCommand((context) => statusCommand(context, flags), process.stderr);
  });
command("audit", "Compare stored blocks with a node, and sums with their rows. Exits 1 on a difference.", [
  "Node",
  "Database",
])
  .option("--from <block>", "check every block from this one", count)
  .option("--to <block>", "check every block up to this one", count)
  .option("--all", "check every stored block")
  .option("--sample <blocks>", "check about so many, chosen at random (default without a range: 10000)", count)
  .option("--no-sums", "skip the checks that read the whole database")
  .option("--repair", "index what differs again, from the node; this always checks the sums")
  .addOption(
    new Option("--peer <url>", "compare the sealed roots with another operator's instead")
      .argParser(url)
      .conflicts(["from", "to", "all", "sample", "repair"]),
  )
  .addOption(
    new Option(
      "--balances",
      "compare the ledger's balances with the node's instead, and sum up what is unexplained; with --repair, forget earlier checks first",
    ).conflicts(["from", "to", "all", "sample", "peer"]),
  )
  .action(async (flags) => {
    if (flags.balances) {
      const { auditBalancesCommand } = await import("./ledger/audit.ts");
      await runCommand((context) => auditBalancesCommand(context, flags.repair));
    }
    if (flags.peer) {
      const { auditPeerCommand } = await import("./proofs/audit-peer.ts");
      await runCommand((context) => auditPeerCommand(context, flags.peer));
    }
    const { auditCommand } = await import("./ingest/audit.ts");
    await runCommand((context) => auditCommand(context, { ...flags, sums: flags.sums || flags.repair }));
  });
command("export", "Write a ledger or an account's events as CSV or a workbook.", ["Database"])
  .argument("[account]", "whose history")
  .option("--account <name>", "the same, as an option")
  .option("--accounts <names>", "up to 100 accounts of one owner, separated by commas")
  .addOption(
    new Option("--all", "every account's entries, as one CSV").conflicts(["account", "accounts", "format", "merge"]),
  )
  .option("--timezone <name>", "read dates and cut days in this zone, such as Europe/London")
  .option("--currency <code>", "add values in this currency, at the stored prices")
  .option("--from <time>", "from this date or time, included")
  .option("--to <time>", "up to this date or time, not included")
  .option("--format <name>", "ledger (the default), events, xlsx, koinly or cointracking")
  .option("--merge <how>", "in a tax file: day (the default) for one row of each kind of reward or fee a day, or none")
  .option("--op-types <list>", "only these types, separated by commas")
  .option("--counterparty <name>", "only what passed between the account and this one")
  .option("--direction <way>", "only what came in, or what went out")
  .option("--memo <text>", "only what has exactly this memo")
  .option("-o, --output <file>", "write to this file, not to standard output")
  .action(async (account, flags) => {
    const { exportCommand } = await import("./ledger/export.ts");
    await runCommand((context) => exportCommand(context, { account, ...flags }), process.stderr);
  });
command("prices", "Store daily prices of one BLURT from a CSV file, replacing those of the same days.", ["Database"])
  .argument("<file>", "a download from CoinGecko or CoinMarketCap, or two columns of date and price")
  .requiredOption("--currency <code>", "what the prices are in, such as EUR")
  .addOption(new Option("--dates <order>", "how to read a date such as 01/02/2024").choices(["dmy", "mdy", "ymd"]))
  .action(async (file, flags) => {
    const { pricesCommand } = await import("./ledger/prices.ts");
    await runCommand((context) => pricesCommand(context, { file, ...flags }));
  });
command("seal", "Seal what is stored, and exit. The indexer does this as it goes.", ["Database", "Sealing"])
  .option("--change-key", "sign with another key than before; every verifier must then trust the new one")
  .action(async (flags) => {
    const { sealCommand } = await import("./proofs/seal.ts");
    await runCommand((context) => sealCommand(context, flags));
  });
command("ledger", "Work out every balance from what is stored, and exit. The indexer does this as it goes.", [
  "Node",
  "Database",
  "Ledger",
]).action(async () => runCommand((await import("./ledger/ledger.ts")).ledgerCommand));
command("verify", "Check an account's history and balances against signed checkpoints. Exits 1 if that fails.", [
  "Trust",
])
  .argument("<account>", "whose history")
  .requiredOption("--url <url>", "an operator's API; once for each", (typed, urls: string[] = []) => [
    ...urls,
    url(typed),
  ])
  .option("--accept-change", "do not compare with the checkpoint seen last time")
  .action(async (account, flags) => {
    const { verifyCommand } = await import("./proofs/verify.ts");
    await runCommand((context) => verifyCommand(context, { account, ...flags }), process.stderr);
  });
command("catchup", "Fill the database with verified history from other operators or archives, and exit.", [
  "Database",
  "Trust",
]).action(async () => runCommand((await import("./ingest/catchup.ts")).catchupCommand));
command("archive", "Write the sealed history and the signed books as static files, or add to them.", ["Database"])
  .requiredOption("-o, --output <directory>", "where the archive is")
  .action(async ({ output }) => {
    const { archiveCommand } = await import("./archive/archive.ts");
    await runCommand((context) => archiveCommand(context, output));
  });
command("relay", "Hand signed transactions to the node. It has no database and no key.", ["Node", "Relay"]).action(
  async () => runCommand((await import("./serve/relay.ts")).relayCommand),
);

await program.parseAsync();
