import type { StatusService } from "../../../generated/v2/wallet/v2/status_pb.ts";
import type { History } from "../../../queries/history.ts";
import type { Reader } from "../../../store/read/reader.ts";
import type { Implementation } from "../endpoint.ts";
import { renderCovered } from "./render.ts";

export function statusService(history: History, reader: Reader): Implementation<typeof StatusService> {
  return {
    getBlockHeight: (_, signal) => reader.snapshot(async (_sql, window) => ({ height: BigInt(window.last) }), signal),
    async getFreshness(_, signal) {
      const status = await history.status(signal);
      return {
        ...renderCovered(status),
        firstTime: status.first_time,
        indexedTime: status.indexed_time,
        complete: status.complete,
        headBlock: status.head_block,
        lagBlocks: status.lag_blocks,
        lagSeconds: status.lag_seconds,
      };
    },
    getUptime: async () => ({ seconds: BigInt(Math.floor(process.uptime())) }),
  };
}
