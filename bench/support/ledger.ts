import { join } from "node:path";
import { witnessOf } from "../../src/simulator/blocks.ts";
import { LEDGER_GENESIS_FILE } from "../../src/simulator/ledger-chain.ts";
import { accountName } from "../../src/simulator/traffic.ts";
import type { BenchDatabase } from "./cluster.ts";
import { command, type Run, run } from "./processes.ts";
import { temporaryDirectory } from "./start.ts";

// In thousandths, and near mainnet's.
const [TOTAL_BALANCE, TOTAL_POWER] = [200e9, 175e9];

/** A temporary genesis file of equal accounts. */
export async function genesisFile(accounts: number): Promise<{ path: string } & Disposable> {
  const directory = temporaryDirectory();
  const path = join(directory.path, "snapshot.json");
  const [balance, power] = [TOTAL_BALANCE, TOTAL_POWER].map((total) => Math.floor(total / accounts));
  await writeGenesis(path, accounts, (index) => ({
    name: index < 21 ? witnessOf(index) : accountName(index - 20),
    balance,
    power,
  }));
  return { ...directory, path };
}

/** Its lines have keys, as real ones do. */
export async function writeGenesis(
  path: string,
  accounts: number,
  lineOf: (index: number) => { name: string; balance: number; power: number },
): Promise<void> {
  const { owner, active, posting, memo } = JSON.parse((await Bun.file(LEDGER_GENESIS_FILE).text()).split("\n")[0]);
  const keys = JSON.stringify({ owner, active, posting, memo }).slice(1, -1);
  const writer = Bun.file(path).writer({ highWaterMark: 1 << 20 });
  for (let index = 0; index < accounts; index++) {
    const { name, balance, power } = lineOf(index);
    await writer.write(`{"name":"${name}",${keys},"balance":${balance},"power":${power}}\n`);
  }
  await writer.end();
}

/** Runs the real command. The seconds are those of the build, without the start of the process. */
export async function buildLedger(database: BenchDatabase, last: number, env: Record<string, string>): Promise<Run> {
  const finished = await run(command("ledger"), { ...database.env, ...env });
  const line = finished.stdout.split("\n").find((text) => text.includes("ledger complete"));
  const { height, seconds } = JSON.parse(line ?? "{}");
  if (height !== last) throw new Error(`the ledger did not reach block ${last}:\n${finished.stdout}`);
  return { ...finished, seconds };
}
