import { pageHeaders } from "../page.ts";
import { scalarScript } from "./scalar-script.ts";

// Both pages style themselves inline. Neither may reach another host.
const POLICY =
  "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; font-src 'self' data:; " +
  "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'";
const DOCUMENT = "/v2/docs/openapi.json";

const SWAGGER = { dom_id: "#app", validatorUrl: null, tryItOutEnabled: true };
const SCALAR = {
  withDefaultFonts: false,
  telemetry: false,
  proxyUrl: "",
  showDeveloperTools: "never",
  agent: { disabled: true },
  mcp: { disabled: true },
};

const html = (head: string, ...scripts: string[]): Blob => {
  const tags = scripts.map((name) => `<script src="/v2/docs/${name}"></script>`).join("");
  const meta =
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width"><link rel="icon" href="/web/icon.svg">';
  return new Blob(
    [`<!doctype html><html lang="en">${meta}<title>Wallet indexer v2 API</title>${head}<div id="app"></div>${tags}`],
    { type: "text/html" },
  );
};
const script = (code: string): Blob => new Blob([code], { type: "text/javascript" });
// Only recent checkpoints keep their account tree, so no fixed height would do as that route's example.
const withDocument = (start: string): Blob =>
  script(`Promise.all([
  fetch("${DOCUMENT}").then((reply) => reply.json()),
  fetch("/v2/merklized-state/height", { signal: AbortSignal.timeout(2000) }).then((reply) => reply.json()).catch(() => ({})),
]).then(([spec, { height }]) => {
  const { parameters } = spec.paths["/v2/merklized-state/account-path"].get;
  if (height > 0) parameters.find(({ name }) => name === "height").examples.default.value = Number(height);
  ${start};
})`);
const swaggerFile = (name: string): Blob => Bun.file(Bun.resolveSync(`swagger-ui-dist/${name}`, import.meta.dir));
const swaggerPage = (): Blob =>
  html('<link rel="stylesheet" href="/v2/docs/swagger.css">', "swagger.js", "start-swagger.js");

const FILES = new Map<string, () => Blob | Promise<Blob>>([
  [DOCUMENT, () => Bun.file(new URL("../../generated/v2/openapi.json", import.meta.url))],
  ["/v2", swaggerPage],
  ["/v2/", swaggerPage],
  ["/v2/docs/swagger.css", () => swaggerFile("swagger-ui.css")],
  ["/v2/docs/swagger.js", () => swaggerFile("swagger-ui-bundle.js")],
  ["/v2/docs/start-swagger.js", () => withDocument(`SwaggerUIBundle({ ...${JSON.stringify(SWAGGER)}, spec })`)],
  ["/v2/scalar", () => html("", "scalar.js", "start-scalar.js")],
  ["/v2/docs/scalar.js", scalarScript],
  [
    "/v2/docs/start-scalar.js",
    () => withDocument(`Scalar.createApiReference("#app", { ...${JSON.stringify(SCALAR)}, content: spec })`),
  ],
]);

/** The OpenAPI document and its two viewers, from the installed packages. Undefined for any other request. */
export function documentation(request: Request): Promise<Response> | undefined {
  const file = request.method === "GET" ? FILES.get(new URL(request.url).pathname) : undefined;
  return file && Promise.resolve(file()).then((body) => new Response(body, { headers: pageHeaders(POLICY) }));
}
