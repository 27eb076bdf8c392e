import { create, type DescService, toBinary } from "@bufbuild/protobuf";
import type { Server } from "@grpc/grpc-js";
import { RequestError } from "../../contract/errors.ts";
import {
  Health,
  HealthCheckRequestSchema,
  HealthCheckResponseSchema,
  HealthCheckResponse_ServingStatus as Status,
} from "../../generated/v2/grpc/health/v1/health_pb.ts";
import { untilAborted } from "../../runtime/waiting.ts";
import type { Limits } from "../limits/limits.ts";
import { addStream, addUnary, parseRequest, pathOf, type Replies } from "./grpc-methods.ts";

const replyOf = (status: Status): Uint8Array =>
  toBinary(HealthCheckResponseSchema, create(HealthCheckResponseSchema, { status }));

/** Like `/health`, it says that the server takes requests, and a check is outside the limits. A watch is a stream. */
export function addHealth(
  server: Server,
  services: readonly DescService[],
  limits: Limits,
  stopping: AbortSignal,
): void {
  const names = new Set(["", ...services.map(({ typeName }) => typeName)]);
  const isKnown = (request: Buffer): boolean => names.has(parseRequest(HealthCheckRequestSchema, request).service);

  addUnary(server, pathOf(Health.method.check), async (request) => {
    if (!isKnown(request)) throw new RequestError("not-found", "unknown service");
    return replyOf(stopping.aborted ? Status.NOT_SERVING : Status.SERVING);
  });
  addStream<Replies>(server, pathOf(Health.method.watch), "serverStream", async (replies, { requester }) => {
    using _place = limits.openStream(requester);
    const known = isKnown(replies.request);
    replies.write(replyOf(known ? Status.SERVING : Status.SERVICE_UNKNOWN));
    await untilAborted(AbortSignal.any([requester.signal, stopping]));
    if (requester.signal.aborted) return;
    if (known) replies.write(replyOf(Status.NOT_SERVING));
    throw new RequestError("unavailable", "the server is stopping; connect again");
  });
}
