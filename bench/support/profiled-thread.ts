// Loaded first in each Worker: the runtime's --cpu-prof sees only the main thread.
import { writeFileSync } from "node:fs";
import { Session } from "node:inspector/promises";
import { threadId } from "node:worker_threads";

const session = new Session();
session.connect();
await session.post("Profiler.enable");
await session.post("Profiler.start");

// A Worker is ended from outside, so it saves its profile before it is told to close.
self.addEventListener("message", async ({ data }) => {
  if (!JSON.parse(data).some(([, name]) => name === "close")) return;
  const { profile } = await session.post("Profiler.stop");
  writeFileSync(`${process.env.PROFILE_PREFIX}-worker-${threadId}.cpuprofile`, JSON.stringify(profile));
});
