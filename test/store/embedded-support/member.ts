// A command that joins the cluster in argv[2], prints its socket directory, and leaves on SIGTERM or SIGINT.
import pino from "pino";
import { joinCluster } from "../../../src/embedded-postgres/cluster.ts";

const log = pino({ level: "silent" });
const cluster = await joinCluster({ dataDirectory: process.argv[2] as string, mayInstall: false, log });
const keepAlive = setInterval(() => {}, 1000);
for (const signal of ["SIGTERM", "SIGINT"]) {
  process.on(signal, () => cluster.leave().then(() => clearInterval(keepAlive)));
}
console.log(cluster.socketDirectory);
