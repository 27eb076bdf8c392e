import { historyOptions, limitOptions } from "../../../config/limits.ts";
import type { Settings } from "../../../config/schema.ts";
import type { ConfigService } from "../../../generated/v2/wallet/v2/config_pb.ts";
import { VERSION } from "../../../runtime/version.ts";
import type { Implementation } from "../endpoint.ts";

// The message is the allowlist: a setting that it has no field for is dropped.
export function configService(settings: Settings): Implementation<typeof ConfigService> {
  return {
    getRuntimeConfig: async () => ({
      ...historyOptions(settings),
      ...limitOptions(settings),
      version: VERSION,
      nodeUrlCount: settings.BLURT_RPC_URL?.length ?? 0,
      statementTimeoutMs: settings.WALLET_API_STATEMENT_TIMEOUT_MS,
      threads: settings.WALLET_API_THREADS,
      modules: settings.WALLET_API_ENABLE_DATABASE ? ["config", "database"] : ["config"],
    }),
  };
}
