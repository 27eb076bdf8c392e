import type { DatabaseService } from "../../../generated/v2/wallet/v2/database_pb.ts";
import type { Queries } from "../../../queries/queries.ts";
import type { Implementation } from "../rpc-method.ts";

export function databaseService({ index }: Queries): Implementation<typeof DatabaseService> {
  return {
    async getTableSizes(_, signal) {
      const tables = await index.tableSizes(signal);
      return {
        tables: tables.map(({ name, rows, tableBytes, indexBytes }) => ({
          name,
          rows: BigInt(Math.round(rows)),
          tableBytes: BigInt(tableBytes),
          indexBytes: BigInt(indexBytes),
        })),
      };
    },
    getMigrationStatus: (_, signal) => index.migrations(signal),
  };
}
