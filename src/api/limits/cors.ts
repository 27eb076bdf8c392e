/**
 * Lets pages of the listed origins, or with "*" of any, read the answer. Cookies are never allowed.
 * Elysia's plugin answers "*" with `Vary: *`, which forbids caching.
 */
export function withCors(
  request: Request,
  allowedOrigins: readonly string[],
  answer: () => Response | Promise<Response>,
): Response | Promise<Response> {
  const preflight = request.method === "OPTIONS" && request.headers.has("access-control-request-method");
  const response = preflight ? new Response(null, { status: 204 }) : answer();
  return allowedOrigins.length === 0 ? response : allow(request, allowedOrigins, preflight, response);
}

async function allow(
  request: Request,
  allowedOrigins: readonly string[],
  preflight: boolean,
  answering: Response | Promise<Response>,
): Promise<Response> {
  const response = await answering;
  const origin = allowedOrigins.find((allowed) => allowed === "*" || allowed === request.headers.get("origin"));
  response.headers.append("vary", "Origin");
  if (!origin) return response;
  response.headers.set("access-control-allow-origin", origin);
  if (preflight) {
    response.headers.set("access-control-allow-methods", "GET, POST");
    response.headers.set("access-control-allow-headers", "authorization, content-type, last-event-id");
    response.headers.set("access-control-max-age", "86400");
  }
  return response;
}
