import { join } from "node:path";

const WEB = join(import.meta.dir, "../web");
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
  "base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

let script: Promise<string> | undefined;

/** A browser that navigates asks for HTML. A JSON-RPC client that sends GET does not. */
export function wantsPage(request: Request): boolean {
  return request.method === "GET" && (request.headers.get("accept") ?? "").includes("text/html");
}

export function pageFile(name: "index.html" | "style.css" | "icon.svg"): Response {
  return new Response(Bun.file(join(WEB, name)), { headers: pageHeaders() });
}

/** Bundled in memory at the first request, so that there is no build step and nothing to write. */
export async function pageScript(): Promise<Response> {
  script ??= Bun.build({ entrypoints: [join(WEB, "main.ts")], minify: true }).then(({ outputs }) =>
    (outputs[0] as Blob).text(),
  );
  return new Response(await script, {
    headers: { ...pageHeaders(), "content-type": "text/javascript; charset=utf-8" },
  });
}

export function pageHeaders(policy = POLICY): Record<string, string> {
  return {
    "content-security-policy": policy,
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cache-control": "no-cache",
    vary: "Accept",
  };
}
