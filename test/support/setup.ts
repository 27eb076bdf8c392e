import { afterAll, afterEach } from "bun:test";
import * as fc from "fast-check";
import { runCleanups } from "./cleanup.ts";
import { stopCluster } from "./database.ts";

fc.configureGlobal({ seed: 20200704 });
afterEach(runCleanups, 30_000);
afterAll(stopCluster, 30_000);
