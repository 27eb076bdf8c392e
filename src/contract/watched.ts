import { invalid } from "./errors.ts";
import { parseAccount } from "./request.ts";

const MAX_ACCOUNTS = 1000;

/** The accounts that one stream watches, each once. */
export function parseAccounts(names: readonly string[]): string[] {
  if (!Array.isArray(names)) throw invalid("accounts", "expected a list of names");
  if (names.length < 1 || names.length > MAX_ACCOUNTS)
    throw invalid("accounts", `expected 1 to ${MAX_ACCOUNTS} names, not ${names.length}`);
  return [...new Set(names.map((name, index) => parseAccount(name, `accounts[${index}]`)))];
}
