// @generated from src/proto by `bun run generate`.
import { AvailabilityService } from "./wallet/v2/availability_pb.ts";
import { CatchupService } from "./wallet/v2/catchup_pb.ts";
import { ConfigService } from "./wallet/v2/config_pb.ts";
import { DatabaseService } from "./wallet/v2/database_pb.ts";
import { ExplorerService } from "./wallet/v2/explorer_pb.ts";
import { LightClientService } from "./wallet/v2/light_client_pb.ts";
import { MerklizedStateService } from "./wallet/v2/merklized_state_pb.ts";
import { NodeService } from "./wallet/v2/node_pb.ts";
import { RewardStateService } from "./wallet/v2/reward_state_pb.ts";
import { StateSignatureService } from "./wallet/v2/state_signature_pb.ts";
import { StatusService } from "./wallet/v2/status_pb.ts";
import { SubmitService } from "./wallet/v2/submit_pb.ts";
import { TokenService } from "./wallet/v2/token_pb.ts";
import { WalletService } from "./wallet/v2/wallet_pb.ts";

export const SERVICES = {
  AvailabilityService,
  CatchupService,
  ConfigService,
  DatabaseService,
  ExplorerService,
  LightClientService,
  MerklizedStateService,
  NodeService,
  RewardStateService,
  StateSignatureService,
  StatusService,
  SubmitService,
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
  { verb: "POST", path: "/v2/availability/stream/accounts", method: AvailabilityService.method.streamAccounts },
  { verb: "GET", path: "/v2/catchup/segments", method: CatchupService.method.getSegments },
  { verb: "GET", path: "/v2/catchup/facts", method: CatchupService.method.getFacts },
  { verb: "GET", path: "/v2/catchup/genesis", method: CatchupService.method.getGenesis },
  { verb: "POST", path: "/v2/catchup/account-states", method: CatchupService.method.getAccountStates },
  { verb: "GET", path: "/v2/config/runtime", method: ConfigService.method.getRuntimeConfig },
  { verb: "GET", path: "/v2/database/table-sizes", method: DatabaseService.method.getTableSizes },
  { verb: "GET", path: "/v2/database/migration-status", method: DatabaseService.method.getMigrationStatus },
  { verb: "GET", path: "/v2/explorer/blocks", method: ExplorerService.method.getLatestBlocks },
  { verb: "GET", path: "/v2/explorer/transfers", method: ExplorerService.method.getLatestTransfers },
  { verb: "GET", path: "/v2/explorer/summary", method: ExplorerService.method.getSummary },
  { verb: "GET", path: "/v2/explorer/histogram", method: ExplorerService.method.getHistogram },
  { verb: "GET", path: "/v2/explorer/search", method: ExplorerService.method.search },
  { verb: "GET", path: "/v2/light-client/history", method: LightClientService.method.getProvedHistory },
  { verb: "GET", path: "/v2/light-client/balances", method: LightClientService.method.getProvedBalances },
  { verb: "GET", path: "/v2/light-client/consistency", method: LightClientService.method.getConsistency },
  { verb: "GET", path: "/v2/merklized-state/height", method: MerklizedStateService.method.getSealedHeight },
  { verb: "GET", path: "/v2/merklized-state/segment-path", method: MerklizedStateService.method.getSegmentPath },
  { verb: "GET", path: "/v2/merklized-state/account-path", method: MerklizedStateService.method.getAccountPath },
  { verb: "GET", path: "/v2/node/coverage", method: NodeService.method.getCoverage },
  { verb: "GET", path: "/v2/node/backfill-progress", method: NodeService.method.getBackfillProgress },
  { verb: "GET", path: "/v2/node/event-count", method: NodeService.method.getEventCount },
  { verb: "GET", path: "/v2/node/upstream", method: NodeService.method.getUpstream },
  { verb: "GET", path: "/v2/merklized-state/reward/account", method: RewardStateService.method.getAccountRewards },
  { verb: "GET", path: "/v2/merklized-state/reward/amounts", method: RewardStateService.method.getRewardAmounts },
  { verb: "GET", path: "/v2/state-signature/block", method: StateSignatureService.method.getStateSignature },
  { verb: "GET", path: "/v2/state-signature/books", method: StateSignatureService.method.getSignedBooks },
  { verb: "GET", path: "/v2/status/block-height", method: StatusService.method.getBlockHeight },
  { verb: "GET", path: "/v2/status/freshness", method: StatusService.method.getFreshness },
  { verb: "GET", path: "/v2/status/uptime", method: StatusService.method.getUptime },
  { verb: "POST", path: "/v2/submit/transaction", method: SubmitService.method.submitTransaction },
  { verb: "GET", path: "/v2/token/supply", method: TokenService.method.getSupply },
  { verb: "GET", path: "/v2/token/vesting-fund", method: TokenService.method.getVestingFund },
  { verb: "GET", path: "/v2/token/vesting-rate", method: TokenService.method.getVestingRate },
  { verb: "GET", path: "/v2/wallet/history", method: WalletService.method.getHistory },
  { verb: "GET", path: "/v2/wallet/author-rewards", method: WalletService.method.getAuthorRewards },
  { verb: "GET", path: "/v2/wallet/curation-rewards", method: WalletService.method.getCurationRewards },
  { verb: "GET", path: "/v2/wallet/reward-totals", method: WalletService.method.getRewardTotals },
  { verb: "GET", path: "/v2/wallet/reward-series", method: WalletService.method.getRewardSeries },
  { verb: "GET", path: "/v2/wallet/balances", method: WalletService.method.getBalances },
  { verb: "GET", path: "/v2/wallet/ledger", method: WalletService.method.getLedger },
  { verb: "GET", path: "/v2/wallet/balance-series", method: WalletService.method.getBalanceSeries },
  { verb: "GET", path: "/v2/wallet/positions", method: WalletService.method.getPositions },
  { verb: "GET", path: "/v2/wallet/top-accounts", method: WalletService.method.getTopAccounts },
  { verb: "GET", path: "/v2/wallet/currencies", method: WalletService.method.getCurrencies },
];
