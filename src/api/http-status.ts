import type { Refusal } from "../contract/errors.ts";

/** For the transports whose errors are HTTP's own. */
export const HTTP_STATUS: Record<Refusal, number> = {
  invalid: 400,
  "not-found": 404,
  "wrong-method": 405,
  "already-exists": 409,
  "too-large": 413,
  "rate-limited": 429,
  cancelled: 499,
  internal: 500,
  incomplete: 503,
  busy: 503,
  unavailable: 503,
  timeout: 504,
};
