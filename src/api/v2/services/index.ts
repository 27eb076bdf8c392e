import { historyOptions } from "../../../config/limits.ts";
import type { Settings } from "../../../config/schema.ts";
import { RequestError } from "../../../contract/errors.ts";
import type { HeadWatch, SeenHead } from "../../../node/pool/head-watch.ts";
import { Completeness } from "../../../queries/completeness.ts";
import type { History } from "../../../queries/history.ts";
import { Proofs } from "../../../queries/proofs.ts";
import type { Streams } from "../../../queries/streams.ts";
import type { Reader } from "../../../store/read/reader.ts";
import type { Implementations } from "../endpoint.ts";
import { availabilityService } from "./availability.ts";
import { catchupService } from "./catchup.ts";
import { configService } from "./config.ts";
import { databaseService } from "./database.ts";
import { explorerService } from "./explorer.ts";
import { nodeService } from "./node.ts";
import { lightClientService, merklizedStateService, rewardStateService, stateSignatureService } from "./proofs.ts";
import { statusService } from "./status.ts";
import { tokenService } from "./token.ts";
import { walletService } from "./wallet.ts";

export interface Sources {
  settings: Settings;
  reader: Reader;
  history: History;
  streams: Streams;
  heads: HeadWatch;
}

export function apiServices({ settings, reader, history, streams, heads }: Sources): Implementations {
  async function upstream(signal: AbortSignal): Promise<SeenHead> {
    const seen = await heads.head(await reader.snapshot(async (_, window) => window.chainId, signal));
    if (seen) return seen;
    throw new RequestError("unavailable", "no node answers");
  }

  const completeness = new Completeness(settings.WALLET_API_ALLOW_PARTIAL);
  const proofs = new Proofs(reader);
  return {
    WalletService: walletService(history),
    StatusService: statusService(history, reader),
    TokenService: tokenService(upstream),
    NodeService: nodeService(reader, completeness, upstream),
    AvailabilityService: availabilityService(reader, streams, completeness),
    ExplorerService: explorerService(reader, completeness),
    MerklizedStateService: merklizedStateService(proofs),
    RewardStateService: rewardStateService(proofs),
    StateSignatureService: stateSignatureService(proofs),
    LightClientService: lightClientService(proofs, historyOptions(settings)),
    CatchupService: catchupService(proofs),
    // The API never broadcasts.
    SubmitService: undefined,
    ConfigService: settings.WALLET_API_ENABLE_CONFIG ? configService(settings) : undefined,
    DatabaseService: settings.WALLET_API_ENABLE_DATABASE ? databaseService(reader) : undefined,
  };
}
