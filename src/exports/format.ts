import type { FilterRequest } from "../contract/filters.ts";
import type { OwnerRequest } from "../contract/owner.ts";
import type { HistoryRequest } from "../contract/request.ts";
import type { BlockRange } from "../events/event.ts";
import type { Period } from "../events/time.ts";
import type { Queries } from "../queries/queries.ts";

export type Sources = Pick<Queries, "history" | "ledger">;

export interface ExportRequest extends HistoryRequest, FilterRequest, OwnerRequest {
  format?: string | null;
  merge?: string | null;
}

/** A file, a piece at a time. A piece may be empty. */
export interface ExportBody {
  readonly done: boolean;
  read(signal?: AbortSignal): Promise<Buffer>;
}

export interface Format {
  /** Of the file's name. */
  ending: string;
  type: string;
  /** Whether it takes `merge`. */
  merges?: boolean;
  /** `period` is as far as the file is whole, and `window` the blocks that it is read from. */
  open(
    sources: Sources,
    request: ExportRequest,
    signal?: AbortSignal,
  ): Promise<{ window: BlockRange; period: Period; body: ExportBody }>;
}
