import { FatalError } from "../runtime/errors.ts";
import { ALL_GROUPS, type SettingName, type Settings, settingsOf } from "./schema.ts";

export type Environment = Readonly<Record<string, string | undefined>>;

/** Fails, naming every variable whose value is bad and what it accepts. */
export function parseSettings(environment: Environment): Settings {
  const given = new Set<SettingName>();
  const problems: string[] = [];
  const values = settingsOf(...ALL_GROUPS).map(([name, { kind, default: fallback }]) => {
    const typed = kind.verbatim ? environment[name] : environment[name]?.trim();
    if (typed === undefined || (typed === "" && !kind.emptyMeansOff)) {
      return [name, fallback === undefined ? undefined : kind.parse(fallback)];
    }
    given.add(name);
    const value = kind.parse(typed);
    if (value === undefined) {
      problems.push(`${name} must be ${kind.accepts}${kind.secret ? "" : `, not ${JSON.stringify(typed)}`}`);
    }
    return [name, value];
  });
  if (problems.length > 0) throw new FatalError(problems.join("; "));
  return { ...Object.fromEntries(values), given };
}

export function requireNodeUrls(settings: Settings): string[] {
  if (settings.BLURT_RPC_URL) return settings.BLURT_RPC_URL;
  throw new FatalError(
    "BLURT_RPC_URL is not set: give it the URL of a Blurt node, or try `bun run demo`, which needs none",
  );
}
