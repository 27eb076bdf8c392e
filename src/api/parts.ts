import type { History } from "../queries/history.ts";
import type { Limits } from "./limits/limits.ts";
import type { Outcomes } from "./outcomes.ts";
import type { Endpoint } from "./v2/endpoint.ts";

/** What every transport is a thin layer over. */
export interface ApiParts {
  history: History;
  limits: Limits;
  outcomes: Outcomes;
  endpoints: readonly Endpoint[];
}
