import { existsSync, readFileSync } from "node:fs";
import { FatalError } from "../runtime/errors.ts";

const ASSIGNMENT = /^(?:export\s+)?([A-Za-z_]\w*)\s*=(.*)$/s;
const QUOTED = /^(['"])(.*?)\1(?:\s+#.*)?$/s;

/** What `.env` in the working directory sets. */
export function readEnvFile(): Record<string, string> {
  return existsSync(".env") ? parseEnvFile(new TextDecoder().decode(readFileSync(".env"))) : {};
}

/**
 * Values are literal, as Compose reads single-quoted ones. The runtime's own readers will not do: they expand "$",
 * cut a password at "#", or skip a line they cannot read, which silently leaves a setting at its default.
 */
export function parseEnvFile(text: string): Record<string, string> {
  const values: Record<string, string> = {};
  for (const [index, line] of text.split(/\r\n|\r|\n/).entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const [, name, rest = ""] = ASSIGNMENT.exec(line.trim()) ?? [];
    const quoted = QUOTED.exec(rest.trim());
    if (name === undefined || (!quoted && /^\s*['"]/.test(rest))) {
      throw new FatalError(`.env line ${index + 1} is not NAME=value in UTF-8, with any quotes closed`);
    }
    values[name.toUpperCase()] = quoted?.[2] ?? rest.replace(/\s#.*/s, "").trim();
  }
  return values;
}
