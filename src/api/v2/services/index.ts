import type { Queries } from "../../../queries/queries.ts";
import type { Implementations } from "../rpc-method.ts";
import { availabilityService } from "./availability.ts";
import { databaseService } from "./database.ts";
import { explorerService } from "./explorer.ts";
import { nodeService } from "./node.ts";
import {
  catchupService,
  lightClientService,
  merklizedStateService,
  rewardStateService,
  stateSignatureService,
} from "./proofs.ts";
import { renderHeight } from "./render.ts";
import { statusService } from "./status.ts";
import { walletService } from "./wallet.ts";

/** The services that are off unless the operator turns them on. */
export interface Modules {
  config: Awaited<ReturnType<NonNullable<Implementations["ConfigService"]>["getRuntimeConfig"]>> | undefined;
  database: boolean;
}

export function apiServices(queries: Queries, { config, database }: Modules): Implementations {
  return {
    WalletService: walletService(queries),
    StatusService: statusService(queries),
    TokenService: {
      getSupply: (_, signal) => queries.upstream.supply(signal).then(renderHeight),
      getVestingFund: (_, signal) => queries.upstream.vestingFund(signal).then(renderHeight),
      getVestingRate: (_, signal) => queries.upstream.vestingRate(signal).then(renderHeight),
    },
    NodeService: nodeService(queries),
    AvailabilityService: availabilityService(queries),
    ExplorerService: explorerService(queries),
    MerklizedStateService: merklizedStateService(queries),
    RewardStateService: rewardStateService(queries),
    StateSignatureService: stateSignatureService(queries),
    LightClientService: lightClientService(queries),
    CatchupService: catchupService(queries),
    // The API never broadcasts.
    SubmitService: undefined,
    ConfigService: config && { getRuntimeConfig: async () => config },
    DatabaseService: database ? databaseService(queries) : undefined,
  };
}
