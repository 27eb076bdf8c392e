import { Elysia } from "elysia";
import { type ListenAddress, type Listener, listen } from "../runtime/listen.ts";
import { handleExport } from "./export.ts";
import { CODES, failure } from "./jsonrpc/envelope.ts";
import { handleJsonRpc } from "./jsonrpc/handler.ts";
import { withCors } from "./limits/cors.ts";
import type { Caller } from "./limits/limits.ts";
import { pageFile, pageScript, wantsPage } from "./page.ts";
import type { ApiParts } from "./parts.ts";
import { documentation } from "./v2/documentation.ts";
import { restHandler } from "./v2/rest.ts";

export const API_ADDRESS_SETTINGS = "API_BIND_PORT or API_BIND_HOST";

export function serveApi(address: ListenAddress, parts: ApiParts, allowedOrigins: readonly string[]): Listener {
  const callers = new WeakMap<Request, Caller>();
  const callerOf = (request: Request): Caller => callers.get(request) as Caller;
  const rest = restHandler(parts.endpoints, parts);
  const v2 = ({ request }: { request: Request }) => documentation(request) ?? rest(request, callerOf(request));
  // By default Elysia looks for the path only after a host name of four letters.
  const app = new Elysia({ handler: { standardHostname: false } })
    // Elysia's own answer would show the error's message.
    .onError(({ code }) =>
      code === "NOT_FOUND"
        ? Response.json(failure(null, CODES.request, "invalid request: unknown path"), { status: 404 })
        : Response.json(failure(null, CODES.internal, "internal error")),
    )
    .get("/health", () => ({ ok: true }))
    .all("/v2", v2, { parse: "none" })
    .all("/v2/*", v2, { parse: "none" })
    .all("/export.csv", ({ request }) => handleExport(request, callerOf(request), parts), { parse: "none" })
    .get("/web/app.js", pageScript)
    .get("/web/style.css", () => pageFile("style.css"))
    .get("/web/icon.svg", () => pageFile("icon.svg"))
    .all(
      "/",
      ({ request }) => (wantsPage(request) ? pageFile("index.html") : handleJsonRpc(request, callerOf(request), parts)),
      { parse: "none" },
    );
  return listen(address, API_ADDRESS_SETTINGS, (request, server) => {
    callers.set(
      request,
      parts.limits.callerOf(server.requestIP(request)?.address ?? "", request.headers, request.signal),
    );
    return withCors(request, allowedOrigins, () => app.fetch(request));
  });
}
