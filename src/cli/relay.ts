import { Registry } from "prom-client";
import { withCors } from "../api/limits/cors.ts";
import { allocateCounters } from "../api/limits/counters.ts";
import { Limits } from "../api/limits/limits.ts";
import { Outcomes } from "../api/outcomes.ts";
import { endpointsOf } from "../api/v2/endpoint.ts";
import { serveGrpc } from "../api/v2/grpc.ts";
import { restHandler } from "../api/v2/rest.ts";
import { submitService } from "../api/v2/services/submit.ts";
import { limitOptions } from "../config/limits.ts";
import { requireNodeUrls } from "../config/settings.ts";
import { toEndpoint } from "../node/rpc/endpoint.ts";
import { messageOf } from "../runtime/errors.ts";
import { listen } from "../runtime/listen.ts";
import { untilAborted } from "../runtime/waiting.ts";
import type { Context } from "./context.ts";

export async function relayCommand({ settings, log, signal }: Context): Promise<void> {
  const nodes = requireNodeUrls(settings).map(toEndpoint);
  const limits = new Limits(limitOptions(settings), allocateCounters());
  const guards = { limits, outcomes: new Outcomes(new Registry(), (error) => log.error(messageOf(error))) };
  const service = submitService(nodes, {
    timeoutMs: settings.BLURT_RPC_TIMEOUT_MS,
    deadlineMs: limits.deadlineMs,
    log,
  });
  const endpoints = endpointsOf({ SubmitService: service }, guards);
  const rest = restHandler(endpoints, guards);
  const host = settings.RELAY_BIND_HOST;
  await using relay = listen(
    { host, port: settings.RELAY_BIND_PORT },
    "RELAY_BIND_PORT or RELAY_BIND_HOST",
    (request, server) => {
      if (new URL(request.url).pathname === "/health") return Response.json({ ok: true });
      const caller = limits.callerOf(server.requestIP(request)?.address ?? "", request.headers, request.signal);
      return withCors(request, settings.WALLET_API_ALLOWED_ORIGINS ?? [], () => rest(request, caller));
    },
  );
  const port = settings.RELAY_GRPC_PORT;
  await using grpc =
    port === undefined ? undefined : await serveGrpc({ host, port }, "RELAY_GRPC_PORT", endpoints, guards);
  log.info({ url: relay.url, grpc: grpc?.url }, "relay listening");
  await untilAborted(signal);
}
