// A file that ends at a line's end is whole JSON, so only the chain can show that it is cut short.
import type { BookedBlock } from "../../ledger/entry.ts";
import type { BlockFacts } from "../../ledger/facts.ts";
import { FUND_DIFFERS } from "../../ledger/fund.ts";
import { MOST_NAMES, readAccountNames, readNodeAccounts } from "../../node/accounts.ts";
import type { AnyNode } from "../../node/pool/any-node.ts";
import type { Queryable } from "../../store/connection.ts";
import type { Books } from "../../store/ledger/books.ts";
import { namesNotInGenesis } from "../../store/ledger/genesis.ts";
import { GenesisError } from "./genesis-file.ts";

/** A wrong file shows within so many blocks. A later difference is a rule that we do not know. */
export const TRIAL_BLOCKS = 1000;
const [SAMPLE, NAMES_PER_CALL] = [2000, 100];

function fail(finding: string): never {
  throw new GenesisError(`it is cut short or of another chain: ${finding}`);
}

/** Follows the first blocks, and throws when one shows that the file is not this chain's whole genesis. */
export function tryBlock(books: Books, { number, signed }: BlockFacts, { entries }: BookedBlock): void {
  const { estimated } = books.chain;
  if (estimated?.from === number && estimated.reason === FUND_DIFFERS)
    fail(`its accounts' power does not give the producer's reward of block ${number}`);
  if (estimated) return;
  for (const [, , { new_account_name }] of signed?.transactions.flatMap(({ others }) => others) ?? [])
    if (new_account_name) books.change(String(new_account_name)).unknown = false;
  const stranger = entries.find(({ account }) => books.peek(account).unknown);
  if (stranger) fail(`it lacks the account ${stranger.account}, which block ${number} names`);
}

/** Asks when the node's accounts that are not in the stored file were created: all, or an even sample of many. */
export async function tryAgainstNode(sql: Queryable, node: AnyNode, onProgress: () => void): Promise<void> {
  const others: string[] = [];
  for (let after: string | undefined = ""; after !== undefined; onProgress()) {
    const from: string = after;
    const names: string[] = await node.ask((rpc) => readAccountNames(rpc, from, MOST_NAMES));
    others.push(...(await namesNotInGenesis(sql, names)));
    after = names.at(-1);
  }
  const sample = others.filter((_, place) => place % Math.ceil(others.length / SAMPLE) === 0);
  for (let at = 0; at < sample.length; at += NAMES_PER_CALL, onProgress()) {
    const accounts = await node.ask((rpc) => readNodeAccounts(rpc, sample.slice(at, at + NAMES_PER_CALL)));
    const original = accounts
      .filter(({ created }) => String(created).startsWith("1970-"))
      .map(({ name }) => String(name));
    // This look-up also keeps the transaction from being ended as idle.
    const [lacking] = await namesNotInGenesis(sql, original);
    if (lacking) fail(`it lacks the account ${JSON.stringify(lacking)}, which the node has had from the start`);
  }
}
