// Calls from the main thread to a Worker. Each is one JSON string: cloning the objects instead took a tenth of a load's time.

// biome-ignore lint/suspicious/noExplicitAny: the bound of any function's parameters
type Methods = Record<string, (...args: any[]) => unknown>;

export type Caller<Api extends Methods> = <Name extends keyof Api>(
  name: Name,
  ...args: Parameters<Api[Name]>
) => Promise<Awaited<ReturnType<Api[Name]>>>;

/** In the Worker. An error ends the Worker, and with it every call. */
export function answerCalls(methods: Methods): void {
  self.addEventListener("message", async ({ data }: MessageEvent<string>) => {
    const [id, name, args] = JSON.parse(data);
    postMessage(JSON.stringify({ id, result: await methods[name]?.(...args) }));
  });
}

export function callerOf<Api extends Methods>(worker: Worker): Caller<Api> {
  const calls = new Map<number, PromiseWithResolvers<never>>();
  let lastId = 0;
  let crash: Error | undefined;
  worker.addEventListener("message", ({ data }: MessageEvent<string>) => {
    const { id, result } = JSON.parse(data);
    calls.get(id)?.resolve(result as never);
    calls.delete(id);
  });
  worker.addEventListener("error", ({ message }) => {
    crash = new Error(`a worker failed: ${message}`);
    for (const call of calls.values()) call.reject(crash);
  });
  return (name, ...args) => {
    if (crash) return Promise.reject(crash);
    const call = Promise.withResolvers<never>();
    calls.set(++lastId, call);
    worker.postMessage(JSON.stringify([lastId, name, args]));
    return call.promise;
  };
}
