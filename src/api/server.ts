import { Elysia } from "elysia";
import type { History } from "../history/history.ts";
import { CODES, failure } from "./jsonrpc/envelope.ts";
import { handleJsonRpc } from "./jsonrpc/handler.ts";
import { type ListenAddress, type Listener, listen } from "./listen.ts";

export function serveApi(address: ListenAddress, history: History, onFault: (error: unknown) => void): Listener {
  const app = new Elysia()
    // Elysia's own answer would show the error's message.
    .onError(({ code }) =>
      code === "NOT_FOUND"
        ? Response.json(failure(null, CODES.request, "invalid request: unknown path"), { status: 404 })
        : Response.json(failure(null, CODES.internal, "internal error")),
    )
    .get("/health", () => ({ ok: true }))
    .all("/", ({ request }) => handleJsonRpc(request, history, onFault), { parse: "none" });
  return listen(address, "API_BIND_PORT or API_BIND_HOST", (request) => app.fetch(request));
}
