import type { Registry } from "prom-client";
import { type ListenAddress, type Listener, listen } from "./listen.ts";

/** Prometheus metrics at `/metrics`, unless the address is off. */
export function serveMetrics(
  address: ListenAddress | null | undefined,
  setting: string,
  collect: () => Registry | Promise<Registry>,
): Listener | undefined {
  if (!address) return undefined;
  return listen(address, setting, async (request) => {
    if (new URL(request.url).pathname !== "/metrics") return new Response("Try /metrics\n", { status: 404 });
    const registry = await collect();
    return new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } });
  });
}
