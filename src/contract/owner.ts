// The parameters of an owner's books.
import { Zone } from "../events/zone.ts";
import { invalid } from "./errors.ts";
import { parseAccount } from "./request.ts";
import { parseAccounts } from "./watched.ts";

export const MOST_ACCOUNTS = 100;

/** As a caller sent it. Null means absent. */
export interface OwnerRequest {
  account?: string | null;
  accounts?: readonly string[] | null;
  timezone?: string | null;
  currency?: string | null;
}

export interface Owner {
  /** By name, and each once. */
  accounts: string[];
  zone: Zone;
  currency?: string;
}

export const OWNER_FIELDS: readonly (keyof OwnerRequest)[] = ["account", "accounts", "timezone", "currency"];

export function parseOwner(request: OwnerRequest): Owner {
  return {
    accounts: parseOwned(request),
    zone: parseZone(request.timezone),
    currency: parseCurrency(request.currency),
  };
}

function parseOwned({ account, accounts }: OwnerRequest): string[] {
  if (account?.includes(",")) throw invalid("account", "it takes one name; give several as accounts");
  if (accounts == null) return [parseAccount(account)];
  if (account != null) throw invalid("params", "give account or accounts, not both");
  return parseAccounts(accounts, MOST_ACCOUNTS).sort();
}

/** As a URL, a form or a command line has them: separated by commas or spaces. Undefined if there are none. */
export function splitAccounts(typed: readonly (string | undefined)[]): string[] | undefined {
  return typed.join().match(/[^\s,]+/g) ?? undefined;
}

/** Short enough for a file's name. */
export function labelOf(accounts: readonly string[]): string {
  return accounts.length > 3 ? `${accounts[0]}+${accounts.length - 1}-more` : accounts.join("+");
}

export function parseZone(typed: string | null | undefined): Zone {
  const zone = typed == null ? Zone.UTC : Zone.named(typed);
  if (zone) return zone;
  throw invalid("timezone", "expected an IANA name, such as Europe/London, or UTC");
}

export function parseCurrency(typed: string | null | undefined): string | undefined {
  const code = typed?.trim().toUpperCase();
  if (code === undefined || /^[A-Z][A-Z0-9]{1,9}$/.test(code)) return code;
  throw invalid("currency", "expected a code of 2 to 10 letters and digits, such as EUR");
}
