export type Target = { atLeast: number } | { atMost: number };

export const missed: string[] = [];

export function heading(text: string): void {
  console.log(`\n${text}`);
}

export function figure(name: string, value: number, unit: string, target?: Target): void {
  const shown = value.toLocaleString(
    "en",
    value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 },
  );
  let verdict = "";
  if (target) {
    const met = "atLeast" in target ? value >= target.atLeast : value > 0 && value <= target.atMost;
    verdict = `target ${"atLeast" in target ? `≥ ${target.atLeast}` : `≤ ${target.atMost}`}: ${met ? "met" : "MISSED"}`;
    if (!met) missed.push(name);
  }
  console.log(`  ${name.padEnd(56)}${shown.padStart(11)} ${unit.padEnd(11)}${verdict}`.trimEnd());
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export const options = { rounds: 1, blocks: 0 };

/** Each figure's median over the rounds. A ratio must be taken within its round. */
export async function medianOfRounds<Figures extends Record<string, number>>(
  round: () => Promise<Figures>,
): Promise<Figures> {
  const rounds: Figures[] = [];
  while (rounds.length < options.rounds) rounds.push(await round());
  const medianOf = (name: string): number =>
    percentile(
      rounds.map((figures) => figures[name]),
      0.5,
    );
  return Object.fromEntries(Object.keys(rounds[0]).map((name) => [name, medianOf(name)])) as Figures;
}
