import { Code } from "@connectrpc/connect";
import type { Refusal, RequestError } from "../../contract/errors.ts";
import { HTTP_STATUS } from "../http-status.ts";

export const GRPC_CODES: Record<Refusal, Code> = {
  invalid: Code.InvalidArgument,
  "not-found": Code.NotFound,
  "already-exists": Code.AlreadyExists,
  "wrong-method": Code.Unimplemented,
  "too-large": Code.ResourceExhausted,
  "rate-limited": Code.ResourceExhausted,
  cancelled: Code.Canceled,
  internal: Code.Internal,
  incomplete: Code.Unavailable,
  busy: Code.Unavailable,
  unavailable: Code.Unavailable,
  timeout: Code.DeadlineExceeded,
};

/** Google's error model. */
export function envelopeOf({ reason, message }: RequestError): {
  error: { code: number; message: string; status: string };
} {
  const status =
    reason === "cancelled" ? "CANCELLED" : Code[GRPC_CODES[reason]].replace(/\B[A-Z]/g, "_$&").toUpperCase();
  return { error: { code: HTTP_STATUS[reason], message, status } };
}
