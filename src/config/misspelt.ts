import { ALL_GROUPS, settingsOf } from "./schema.ts";

/** What compose.yaml reads for itself. */
export const COMPOSE_SETTINGS = [
  "WALLET_IMAGE_TAG",
  ...["POSTGRES", "INDEXER", "API", "BACKFILL"].flatMap((service) => [`${service}_CPUS`, `${service}_MEMORY`]),
];

const KNOWN = [...settingsOf(...ALL_GROUPS).map(([name]) => name), ...COMPOSE_SETTINGS];
const OUR_PREFIX = /^(INDEXER|BACKFILL|WALLET_API|BLURT_RPC|LEDGER|PROOF|CATCHUP)_/;
// Other programs' names that are a slip away from ours.
const FOREIGN = /^POSTGRESQL_|^LOGLEVEL$/;

/**
 * A warning for each name that is no setting but seems meant as one. The environment is shared with other programs,
 * so there a name must be a slip away from ours. In `.env` one of our prefixes is enough.
 */
export function misspeltSettings(inEnvironment: string[], inFile: string[]): string[] {
  return [...new Set([...inFile, ...inEnvironment])].flatMap((name) => {
    if (KNOWN.includes(name) || FOREIGN.test(name)) return [];
    const candidates =
      inFile.includes(name) && OUR_PREFIX.test(name) ? KNOWN : KNOWN.filter((known) => isSlip(name, known));
    const [nearest] = candidates.toSorted((a, b) => distance(name, a) - distance(name, b));
    return nearest ? `${name} is not a setting, and is ignored: did you mean ${nearest}?` : [];
  });
}

function isSlip(name: string, known: string): boolean {
  const [firstWord = ""] = known.split("_");
  // One letter makes another word of a short one: APP_DATABASE_URL is not API_DATABASE_URL.
  if (firstWord.length <= 4 && !lettersOf(name).startsWith(firstWord)) return false;
  const allowed = known.length < 14 ? 1 : 2;
  return Math.abs(lettersOf(name).length - lettersOf(known).length) <= allowed && distance(name, known) <= allowed;
}

function lettersOf(name: string): string {
  return name.toUpperCase().replace(/[_-]/g, "");
}

/** How many letters are added, dropped, changed or swapped with the next. */
function distance(one: string, other: string): number {
  const [a, b] = [lettersOf(one), lettersOf(other)];
  const costs: number[][] = [];
  const cost = (i: number, j: number): number => (i === 0 || j === 0 ? i + j : (costs[i]?.[j] as number));
  for (let i = 1; i <= a.length; i++) {
    const row: number[] = [];
    costs[i] = row;
    for (let j = 1; j <= b.length; j++) {
      const swapped = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      const changed = swapped ? cost(i - 2, j - 2) + 1 : Number.POSITIVE_INFINITY;
      const kept = cost(i - 1, j - 1) + (a[i - 1] === b[j - 1] ? 0 : 1);
      row[j] = Math.min(cost(i - 1, j) + 1, cost(i, j - 1) + 1, kept, changed);
    }
  }
  return cost(a.length, b.length);
}
