import { AggregatorRegistry } from "prom-client";
import { allocateCounters } from "../../api/limits/counters.ts";
import { API_ADDRESS_SETTINGS } from "../../api/server.ts";
import { serveGrpc } from "../../api/v2/grpc.ts";
import { storeMetrics } from "../../monitoring/store-metrics.ts";
import { callsTo } from "../../runtime/channel.ts";
import { messageOf } from "../../runtime/errors.ts";
import { shareableAddress } from "../../runtime/listen.ts";
import { serveMetrics } from "../../runtime/metrics-server.ts";
import { untilAborted } from "../../runtime/waiting.ts";
import type { DatabaseAddress } from "../../store/connection.ts";
import type { Context } from "../context.ts";
import { openDatabase } from "../database.ts";
import { type InstanceSetup, openInstance } from "./api-instance.ts";
import type { ApiThread } from "./api-thread.ts";

export async function apiCommand(context: Context): Promise<void> {
  await using database = await openDatabase(context, ["reader"]);
  await runApi(context, database.reader);
}

export async function runApi(
  { settings, log, signal }: Context,
  database: DatabaseAddress,
  onListening?: (url: string) => void,
): Promise<void> {
  const wanted = { host: settings.API_BIND_HOST, port: settings.API_BIND_PORT };
  const address = settings.WALLET_API_THREADS > 1 ? await shareableAddress(wanted, API_ADDRESS_SETTINGS) : wanted;
  const setup: InstanceSetup = { settings, database, address, counters: allocateCounters() };
  await using api = await openInstance(setup, log);
  await using running = new AsyncDisposableStack();
  const threads = Array.from({ length: settings.WALLET_API_THREADS - 1 }, () => running.use(startThread(setup)));
  await Promise.all(threads.map(({ call }) => call("ready")));

  await using metrics = serveMetrics(settings.WALLET_API_METRICS_ADDR, "WALLET_API_METRICS_ADDR", async () => {
    const others = threads.map(({ call }) => call("metrics"));
    return AggregatorRegistry.aggregate(
      await Promise.all([
        (await storeMetrics(api.reader)).getMetricsAsJSON(),
        api.registry.getMetricsAsJSON(),
        ...others,
      ]),
    );
  });
  const grpcAddress = { host: settings.GRPC_BIND_HOST, port: settings.GRPC_BIND_PORT };
  await using grpc = await serveGrpc(grpcAddress, "GRPC_BIND_PORT or GRPC_BIND_HOST", api.parts.rpcs, api.parts).catch(
    (error) => {
      // A second API on one machine has no reason to fail over a port that nobody chose.
      if (settings.given.has("GRPC_BIND_PORT") || settings.given.has("GRPC_BIND_HOST")) throw error;
      return void log.error(`gRPC is off: ${messageOf(error)}`);
    },
  );
  using _streams = { [Symbol.dispose]: api.endStreams };
  log.info({ url: api.url, grpc: grpc?.url, metrics: metrics?.url }, "API listening");
  onListening?.(api.url);
  await Promise.race([untilAborted(signal), ...threads.map(({ crashed }) => crashed)]);
}

function startThread(setup: InstanceSetup) {
  const worker = new Worker(new URL("api-thread.ts", import.meta.url), { workerData: setup } as WorkerOptions);
  const call = callsTo<ApiThread>(worker);
  const crashed = new Promise<never>((_, reject) => {
    worker.addEventListener("error", ({ message }) => reject(new Error(`an API thread failed: ${message}`)));
  });
  const close = (): Promise<void> =>
    call("close")
      .catch(() => {})
      .then(() => worker.terminate());
  return { call, crashed, [Symbol.asyncDispose]: close };
}
