import { FatalError } from "../runtime/errors.ts";
import type { DatabaseAddress } from "../store/connection.ts";
import { type DatabaseRole, ROLE_NAMES } from "../store/roles.ts";
import type { SettingName, Settings } from "./schema.ts";

const SOURCES = {
  writer: { url: "INDEXER_DATABASE_URL", password: "WALLET_WRITER_PASSWORD" },
  reader: { url: "API_DATABASE_URL", password: "WALLET_API_READER_PASSWORD" },
} as const;

const EXTERNAL_SETTINGS: readonly SettingName[] = [
  ...Object.values(SOURCES).flatMap(({ url, password }) => [url, password]),
  "POSTGRES_DB",
  "POSTGRES_USER",
  "POSTGRES_PASSWORD",
  "DB_BIND_HOST",
  "DB_BIND_PORT",
];

/** Where a role connects. Undefined, for the embedded database, only if no setting points at another. */
export function externalDatabase(settings: Settings, role: DatabaseRole): DatabaseAddress | undefined {
  const source = SOURCES[role];
  const url = settings[source.url];
  if (url) return { url };
  const password = settings[source.password];
  if (password) {
    const { DB_BIND_HOST: host, DB_BIND_PORT: port, POSTGRES_DB: database } = settings;
    return { host, port, database, user: ROLE_NAMES[role], password };
  }
  const given = EXTERNAL_SETTINGS.filter((name) => settings.given.has(name));
  if (given.length === 0) return undefined;
  throw new FatalError(
    `the database settings are incomplete: with ${given.join(", ")} set, this command needs ${source.url} or ` +
      `${source.password} too; or unset them all to use the embedded database`,
  );
}
