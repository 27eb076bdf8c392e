import { status as Status } from "@grpc/grpc-js";
import type { Refusal, RequestError } from "../../contract/errors.ts";
import { HTTP_STATUS } from "../http-status.ts";

export const GRPC_CODES: Record<Refusal, Status> = {
  invalid: Status.INVALID_ARGUMENT,
  "not-found": Status.NOT_FOUND,
  "already-exists": Status.ALREADY_EXISTS,
  "wrong-method": Status.UNIMPLEMENTED,
  "too-large": Status.RESOURCE_EXHAUSTED,
  "rate-limited": Status.RESOURCE_EXHAUSTED,
  cancelled: Status.CANCELLED,
  internal: Status.INTERNAL,
  incomplete: Status.UNAVAILABLE,
  busy: Status.UNAVAILABLE,
  unavailable: Status.UNAVAILABLE,
  timeout: Status.DEADLINE_EXCEEDED,
};

/** Google's error model. */
export function envelopeOf({ reason, message }: RequestError): {
  error: { code: number; message: string; status: string };
} {
  return { error: { code: HTTP_STATUS[reason], message, status: Status[GRPC_CODES[reason]] } };
}
