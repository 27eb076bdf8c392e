import type { StatusService } from "../../../generated/v2/wallet/v2/status_pb.ts";
import type { Queries } from "../../../queries/queries.ts";
import type { Implementation } from "../rpc-method.ts";
import { renderCovered } from "./render.ts";

export function statusService({ history, index }: Queries): Implementation<typeof StatusService> {
  return {
    getBlockHeight: async (_, signal) => ({ height: BigInt((await index.window(signal)).last) }),
    async getFreshness() {
      const status = await history.status();
      return {
        ...renderCovered(status),
        firstTime: status.first_time,
        indexedTime: status.indexed_time,
        complete: status.complete,
        headBlock: status.head_block,
        lagBlocks: status.lag_blocks,
        lagSeconds: status.lag_seconds,
        ledgerBlock: status.ledger_block,
      };
    },
    getUptime: async () => ({ seconds: BigInt(Math.floor(process.uptime())) }),
  };
}
