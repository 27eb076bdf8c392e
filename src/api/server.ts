import { type AnyElysia, type Context, Elysia } from "elysia";
import { type ListenAddress, type Listener, listen } from "../runtime/listen.ts";
import { handleExport } from "./export.ts";
import { CODES, failure } from "./jsonrpc/envelope.ts";
import { handleJsonRpc } from "./jsonrpc/handler.ts";
import { withCors } from "./limits/cors.ts";
import type { Requester } from "./limits/limits.ts";
import { pageFile, pageScript, wantsPage } from "./page.ts";
import type { ApiParts } from "./parts.ts";
import { documentation } from "./v2/documentation.ts";
import { restHandler } from "./v2/rest.ts";

export const API_ADDRESS_SETTINGS = "API_BIND_PORT or API_BIND_HOST";
// Handlers read bodies themselves, within the limits.
const RAW = { parse: "none" } as const;

export function serveApi(address: ListenAddress, parts: ApiParts, allowedOrigins: readonly string[]): Listener {
  const rest = restHandler(parts.rpcs, parts);
  const app = baseApp();
  const routed = routing(app, parts);
  const v2 = routed((request, requester) => documentation(request) ?? rest(request, requester));
  const exports = routed((request, requester) => handleExport(request, requester, parts));
  const root = routed((request, requester) =>
    wantsPage(request) ? pageFile("index.html") : handleJsonRpc(request, requester, parts),
  );
  app
    // Elysia's own answer would show the error's message.
    .onError(({ code }) =>
      code === "NOT_FOUND"
        ? Response.json(failure(null, CODES.request, "invalid request: unknown path"), { status: 404 })
        : Response.json(failure(null, CODES.internal, "internal error")),
    )
    .all("/v2", v2, RAW)
    .all("/v2/*", v2, RAW)
    .all("/export.csv", exports, RAW)
    .all("/export.xlsx", exports, RAW)
    .get("/web/app.js", pageScript)
    .get("/web/style.css", () => pageFile("style.css"))
    .get("/web/icon.svg", () => pageFile("icon.svg"))
    .all("/", root, RAW);
  return serve(app, address, API_ADDRESS_SETTINGS, allowedOrigins);
}

export function serveRelay(
  address: ListenAddress,
  parts: Omit<ApiParts, "queries">,
  allowedOrigins: readonly string[],
): Listener {
  const rest = restHandler(parts.rpcs, parts);
  const app = baseApp();
  app.all("/*", routing(app, parts)(rest), RAW);
  return serve(app, address, "RELAY_BIND_PORT or RELAY_BIND_HOST", allowedOrigins);
}

function baseApp() {
  // By default Elysia looks for the path only after a host name of four letters.
  return new Elysia({ handler: { standardHostname: false } }).all("/health", () => ({ ok: true }), RAW);
}

/** Gives a handler the request's sender. Elysia's `derive` and its context's `server` would slow every request. */
function routing(app: AnyElysia, { limits }: Pick<ApiParts, "limits">) {
  return (handle: (request: Request, requester: Requester) => Response | Promise<Response>) =>
    ({ request }: Pick<Context, "request">) =>
      handle(request, limits.requesterOf(app.server?.requestIP(request)?.address ?? "", request.headers, request));
}

function serve(app: AnyElysia, address: ListenAddress, setting: string, allowedOrigins: readonly string[]): Listener {
  return listen(address, setting, (request, server) => {
    app.server = server;
    return withCors(request, allowedOrigins, () => app.fetch(request));
  });
}
