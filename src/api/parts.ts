import type { Queries } from "../queries/queries.ts";
import type { Limits } from "./limits/limits.ts";
import type { Outcomes } from "./outcomes.ts";
import type { RpcMethod } from "./v2/rpc-method.ts";

/** What every transport is a thin layer over. */
export interface ApiParts {
  queries: Queries;
  limits: Limits;
  outcomes: Outcomes;
  rpcs: readonly RpcMethod[];
}
