import { ALL_GROUPS, type Group, settingsOf } from "./schema.ts";

export const TABLE_MARK = "<!-- The rest of this page is written by `bun run generate`. -->";

export function envExample(): string {
  const sections = ALL_GROUPS.map((group) => {
    const entries = settingsOf(group).map(([name, setting]) => `# ${setting.about}\n#${name}=${setting.default ?? ""}`);
    return `### ${group}\n\n${entries.join("\n\n")}\n`;
  });
  const heading = "# Copy to .env, and uncomment what you change. Put a value with $, # or spaces in single quotes.\n";
  return [heading, ...sections].join("\n");
}

/** The page with its tables rewritten. */
export function configurationPage(page: string): string {
  const sections = ALL_GROUPS.map((group) => {
    const rows = settingsOf(group).map(
      ([name, { kind, default: fallback, about }]) =>
        `| \`${name}\` | ${fallback ? `\`${fallback}\`` : ""} | ${kind.accepts} | ${about} |`,
    );
    return `## ${group}\n\n| Variable | Default | Accepts | Meaning |\n|---|---|---|---|\n${rows.join("\n")}\n`;
  });
  return [`${page.split(TABLE_MARK)[0]}${TABLE_MARK}\n`, ...sections].join("\n");
}

export function settingsHelp(groups: Group[]): string {
  const entries = settingsOf(...groups).map(
    ([name, setting]) => `  ${name}${setting.default ? ` (${setting.default})` : ""}\n      ${setting.about}`,
  );
  return `\nSettings, from the environment or .env:\n${entries.join("\n")}`;
}
