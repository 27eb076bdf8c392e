import type { DatabaseService } from "../../../generated/v2/wallet/v2/database_pb.ts";
import { readMigrations, SCHEMA_VERSION } from "../../../store/migrate.ts";
import { readTableSizes } from "../../../store/read/overview.ts";
import type { Reader } from "../../../store/read/reader.ts";
import type { Implementation } from "../endpoint.ts";

export function databaseService(reader: Reader): Implementation<typeof DatabaseService> {
  return {
    async getTableSizes(_, signal) {
      const tables = await reader.snapshot(readTableSizes, signal);
      return {
        tables: tables.map(({ name, rows, tableBytes, indexBytes }) => ({
          name,
          rows: BigInt(Math.round(rows)),
          tableBytes: BigInt(tableBytes),
          indexBytes: BigInt(indexBytes),
        })),
      };
    },
    getMigrationStatus: async (_, signal) => ({
      applied: await reader.snapshot(readMigrations, signal),
      expectedVersion: SCHEMA_VERSION,
    }),
  };
}
