import { Registry } from "prom-client";
import { allocateCounters } from "../../api/limits/counters.ts";
import { Limits } from "../../api/limits/limits.ts";
import { Outcomes } from "../../api/outcomes.ts";
import { serveRelay } from "../../api/server.ts";
import { serveGrpc } from "../../api/v2/grpc.ts";
import { rpcMethodsOf } from "../../api/v2/rpc-method.ts";
import { renderHeight } from "../../api/v2/services/render.ts";
import { limitOptions } from "../../config/limits.ts";
import { requireNodeUrls } from "../../config/settings.ts";
import { submitTransaction } from "../../node/broadcast.ts";
import { toEndpoint } from "../../node/rpc/endpoint.ts";
import { messageOf } from "../../runtime/errors.ts";
import { untilAborted } from "../../runtime/waiting.ts";
import type { Context } from "../context.ts";

export async function relayCommand({ settings, log, signal }: Context): Promise<void> {
  const nodes = requireNodeUrls(settings).map(toEndpoint);
  const limits = new Limits(limitOptions(settings), allocateCounters());
  const guards = { limits, outcomes: new Outcomes(new Registry(), (error) => log.error(messageOf(error))) };
  const options = { timeoutMs: settings.BLURT_RPC_TIMEOUT_MS, deadlineMs: limits.deadlineMs, log };
  const rpcs = rpcMethodsOf(
    {
      SubmitService: {
        submitTransaction: ({ transaction }, within) =>
          submitTransaction(transaction, nodes, options, within).then(renderHeight),
      },
    },
    guards,
  );
  const host = settings.RELAY_BIND_HOST;
  const origins = settings.WALLET_API_ALLOWED_ORIGINS ?? [];
  await using relay = serveRelay({ host, port: settings.RELAY_BIND_PORT }, { rpcs, ...guards }, origins);
  const port = settings.RELAY_GRPC_PORT;
  await using grpc = port === undefined ? undefined : await serveGrpc({ host, port }, "RELAY_GRPC_PORT", rpcs, guards);
  log.info({ url: relay.url, grpc: grpc?.url }, "relay listening");
  await untilAborted(signal);
}
