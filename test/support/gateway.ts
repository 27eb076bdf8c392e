import { once } from "node:events";
import { existsSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { ROOT, spawnProcess } from "./commands.ts";
import { ownedDirectory } from "./servers.ts";
import { freePort, until } from "./tools.ts";

const MODULE = "/usr/lib/nginx/modules/ngx_http_js_module.so";
const NGINX = Bun.which("nginx", { PATH: `${process.env.PATH}:/usr/sbin` });
const RECIPE = await Bun.file(join(ROOT, "deploy/nginx.conf")).text();
const GRPC_RECIPE = await Bun.file(join(ROOT, "deploy/nginx-grpc.conf")).text();

export const HAS_NGINX = Boolean(NGINX) && existsSync(MODULE);

/** The settings that the recipe tells an operator to give the API. */
export const GATEWAY_ENV = Object.fromEntries(
  RECIPE.matchAll(/^# +(\w+)=(\w+)$/gm).map(([, name, value]) => [name, value]),
);

/** Real nginx on the shipped configuration, with only its addresses changed. */
export async function startGateway(apiUrl, nodeUrl, relayUrl = apiUrl) {
  const port = freePort();
  const addresses = {
    8080: `127.0.0.1:${port}`,
    8090: new URL(apiUrl).host,
    8091: new URL(nodeUrl).host,
    8095: new URL(relayUrl).host,
  };
  const site = RECIPE.replace(/127\.0\.0\.1:(\d+)/g, (_, shipped) => addresses[shipped]);
  return startNginx(site, port);
}

/** The same for gRPC, with a read timeout of the test's choice. */
export async function startGrpcGateway(grpcUrl, readTimeout) {
  const port = freePort();
  const addresses = { 8082: `127.0.0.1:${port}`, 8092: new URL(grpcUrl).host };
  const site = GRPC_RECIPE.replace(/127\.0\.0\.1:(\d+)/g, (_, shipped) => addresses[shipped]);
  return { grpcUrl: await startNginx(site.replace(/(grpc_read_timeout) \w+/, `$1 ${readTimeout}`), port) };
}

async function startNginx(site, port) {
  const directory = ownedDirectory();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  await Bun.write(join(directory, "route.js"), Bun.file(join(ROOT, "deploy/route.js")));
  await Bun.write(
    join(directory, "nginx.conf"),
    `load_module ${MODULE}; daemon off; master_process off; pid pid; events {} http { access_log off; ${temporary.join("")}\n${site} }`,
  );
  const nginx = spawnProcess([NGINX, "-p", directory, "-c", "nginx.conf", "-e", "stderr"], {});
  const url = `http://127.0.0.1:${port}`;
  await until(() => (nginx.child.exitCode === null ? isListening(port) : Promise.reject(new Error(nginx.output()))));
  return url;
}

async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  const connected = await once(socket, "connect").then(Boolean, () => false);
  socket.destroy();
  return connected;
}
