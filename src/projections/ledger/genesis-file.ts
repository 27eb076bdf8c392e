// blurtd's snapshot.json: one account on each line.
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";
import { builtInAccounts } from "../../ledger/state.ts";
import { messageOf } from "../../runtime/errors.ts";
import type { Queryable } from "../../store/connection.ts";
import { clearGenesis, type GenesisLine, insertGenesis } from "../../store/ledger/genesis.ts";

const LINES_PER_STATEMENT = 10_000;

/** Its message says what is wrong with the file. */
export class GenesisError extends Error {}

export async function digestOf(path: string): Promise<string> {
  const hash = createHash("sha256");
  try {
    for await (const chunk of createReadStream(path)) hash.update(chunk);
  } catch (error) {
    throw new GenesisError(`it cannot be read: ${messageOf(error)}`);
  }
  return hash.digest("hex");
}

/** Replaces the stored accounts, inside a transaction. Returns the sum of their `power`. */
export async function storeGenesisFile(sql: Queryable, path: string, onProgress: () => void): Promise<bigint> {
  let [lines, held, power, number] = [[] as GenesisLine[], 0n, 0n, 0];
  async function flush(): Promise<void> {
    const repeated = await insertGenesis(sql, lines);
    if (repeated) throw new GenesisError(`it has the account ${JSON.stringify(repeated)} twice`);
    lines = [];
    onProgress();
  }
  await clearGenesis(sql);
  for await (const text of createInterface({ input: createReadStream(path), crlfDelay: Number.POSITIVE_INFINITY })) {
    number++;
    if (text.trim() === "") continue;
    const line = parseLine(text.trim(), number);
    held += line.balance + line.power;
    power += line.power;
    if (lines.push(line) === LINES_PER_STATEMENT) await flush();
  }
  await flush();
  if (power === 0n) throw new GenesisError("it has no account with any power, so it is cut short or another file");
  const builtIn = [...builtInAccounts(held)].map(([name, { balances }]) => ({ name, ...balances, power: 0n }));
  if (builtIn.some(({ balance }) => balance < 0n))
    throw new GenesisError("its accounts hold more than Blurt's first supply, so it is of another chain");
  await insertGenesis(sql, builtIn);
  return power;
}

function parseLine(text: string, number: number): GenesisLine {
  let fields: Record<string, unknown> | null;
  try {
    fields = JSON.parse(text);
  } catch {
    throw new GenesisError(`line ${number} is not whole JSON, so the file is cut short or is not snapshot.json`);
  }
  const { name, balance, power } = fields ?? {};
  // blurtd writes a large integer as a string.
  const isAmount = (value: unknown): boolean => /^\d{1,15}$/.test(String(value));
  if (typeof name !== "string" || !/^[a-z0-9.-]{1,16}$/.test(name) || !isAmount(balance) || !isAmount(power))
    throw new GenesisError(`line ${number} is not an account with a name, a balance and power`);
  return { name, balance: BigInt(String(balance)), power: BigInt(String(power)) };
}
