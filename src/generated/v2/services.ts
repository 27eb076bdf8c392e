// @generated from src/proto by `bun run generate`.
import { AvailabilityService } from "./wallet/v2/availability_pb.ts";
import { ConfigService } from "./wallet/v2/config_pb.ts";
import { DatabaseService } from "./wallet/v2/database_pb.ts";
import { ExplorerService } from "./wallet/v2/explorer_pb.ts";
import { NodeService } from "./wallet/v2/node_pb.ts";
import { StatusService } from "./wallet/v2/status_pb.ts";
import { TokenService } from "./wallet/v2/token_pb.ts";
import { WalletService } from "./wallet/v2/wallet_pb.ts";

export const SERVICES = {
  AvailabilityService,
  ConfigService,
  DatabaseService,
  ExplorerService,
  NodeService,
  StatusService,
  TokenService,
  WalletService,
};

export const ROUTES = [
  { verb: "GET", path: "/v2/availability/block", method: AvailabilityService.method.getBlock },
  { verb: "GET", path: "/v2/availability/block-range", method: AvailabilityService.method.getBlockRange },
  { verb: "POST", path: "/v2/availability/block-ranges", method: AvailabilityService.method.getBlockRanges },
  { verb: "GET", path: "/v2/availability/transaction", method: AvailabilityService.method.getTransaction },
  { verb: "GET", path: "/v2/availability/stream/blocks", method: AvailabilityService.method.streamBlocks },
  { verb: "GET", path: "/v2/availability/stream/events", method: AvailabilityService.method.streamEvents },
  { verb: "GET", path: "/v2/config/runtime", method: ConfigService.method.getRuntimeConfig },
  { verb: "GET", path: "/v2/database/table-sizes", method: DatabaseService.method.getTableSizes },
  { verb: "GET", path: "/v2/database/migration-status", method: DatabaseService.method.getMigrationStatus },
  { verb: "GET", path: "/v2/explorer/blocks", method: ExplorerService.method.getLatestBlocks },
  { verb: "GET", path: "/v2/explorer/transfers", method: ExplorerService.method.getLatestTransfers },
  { verb: "GET", path: "/v2/explorer/summary", method: ExplorerService.method.getSummary },
  { verb: "GET", path: "/v2/explorer/histogram", method: ExplorerService.method.getHistogram },
  { verb: "GET", path: "/v2/explorer/search", method: ExplorerService.method.search },
  { verb: "GET", path: "/v2/node/coverage", method: NodeService.method.getCoverage },
  { verb: "GET", path: "/v2/node/backfill-progress", method: NodeService.method.getBackfillProgress },
  { verb: "GET", path: "/v2/node/event-count", method: NodeService.method.getEventCount },
  { verb: "GET", path: "/v2/node/upstream", method: NodeService.method.getUpstream },
  { verb: "GET", path: "/v2/status/block-height", method: StatusService.method.getBlockHeight },
  { verb: "GET", path: "/v2/status/freshness", method: StatusService.method.getFreshness },
  { verb: "GET", path: "/v2/status/uptime", method: StatusService.method.getUptime },
  { verb: "GET", path: "/v2/token/supply", method: TokenService.method.getSupply },
  { verb: "GET", path: "/v2/token/vesting-fund", method: TokenService.method.getVestingFund },
  { verb: "GET", path: "/v2/token/vesting-rate", method: TokenService.method.getVestingRate },
  { verb: "GET", path: "/v2/wallet/history", method: WalletService.method.getHistory },
  { verb: "GET", path: "/v2/wallet/author-rewards", method: WalletService.method.getAuthorRewards },
  { verb: "GET", path: "/v2/wallet/curation-rewards", method: WalletService.method.getCurationRewards },
  { verb: "GET", path: "/v2/wallet/reward-totals", method: WalletService.method.getRewardTotals },
  { verb: "GET", path: "/v2/wallet/reward-series", method: WalletService.method.getRewardSeries },
];
