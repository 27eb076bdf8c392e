import pino from "pino";

export function recordingLog() {
  const lines = [];
  const log = pino({}, { write: (line) => void lines.push(JSON.parse(line)) });
  return { lines, log, logged: (pattern) => lines.filter((line) => pattern.test(line.msg)) };
}

/** The condition's first truthy value. */
export async function until(condition, timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  while (true) {
    const value = await condition();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Timed out waiting for ${condition}`);
    await Bun.sleep(10);
  }
}

/** What a promise is rejected with. */
export function rejection(promise) {
  return promise.then(
    () => Promise.reject(new Error("expected a rejection")),
    (error) => error,
  );
}

export function freePort() {
  const listener = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = listener;
  listener.stop(true);
  return port;
}
