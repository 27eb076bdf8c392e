import { invalid } from "./errors.ts";
import { parseAccount } from "./request.ts";

const MAX_ACCOUNTS = 1000;

/** Each once. The default limit is that of one stream. */
export function parseAccounts(names: readonly string[], most = MAX_ACCOUNTS): string[] {
  if (!Array.isArray(names)) throw invalid("accounts", "expected a list of names");
  if (names.length < 1 || names.length > most)
    throw invalid("accounts", `expected 1 to ${most} names, not ${names.length}`);
  return [...new Set(names.map((name, index) => parseAccount(name, `accounts[${index}]`)))];
}
