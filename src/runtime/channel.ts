// Calls from the main thread to a Worker. Waking another thread is dear, so messages travel together, as one JSON string.
import { packError, unpackError } from "./errors.ts";

// biome-ignore lint/suspicious/noExplicitAny: the bound of any function's parameters
type Methods = Record<string, (...args: any[]) => unknown>;

export type WorkerCalls<Api extends Methods> = <Name extends keyof Api>(
  name: Name,
  ...args: Parameters<Api[Name]>
) => Promise<Awaited<ReturnType<Api[Name]>>>;

// While many calls are open, an answer waits this long at most for others to travel with.
const GATHER_MS = 2;

/** The function that it returns takes a message, and how many more are to come. */
function senderTo(post: (text: string) => void): (message: unknown, coming?: number) => void {
  const waiting: unknown[] = [];
  let timer: Timer | undefined;
  let due = false;
  const flush = (): void => {
    clearTimeout(timer);
    due = false;
    if (waiting.length > 0) post(JSON.stringify(waiting.splice(0)));
  };
  return (message, coming = 0) => {
    waiting.push(message);
    if (due) return;
    due = 2 * waiting.length > coming;
    if (due) setImmediate(flush);
    else if (waiting.length === 1) timer = setTimeout(flush, GATHER_MS);
  };
}

/** In the Worker. A method's error fails its call, with its class and its stack. Any other ends the Worker. */
export function answerCalls(methods: Methods): void {
  const send = senderTo((text) => postMessage(text));
  let open = 0;
  const answer = async ([id, name, args]: [number, string, unknown[]]): Promise<void> => {
    open++;
    try {
      send({ id, result: await methods[name]?.(...args) }, --open);
    } catch (error) {
      send({ id, error: packError(error) }, --open);
    }
  };
  self.addEventListener("message", ({ data }: MessageEvent<string>) => JSON.parse(data).forEach(answer));
}

export function callsTo<Api extends Methods>(worker: Worker): WorkerCalls<Api> {
  const calls = new Map<number, PromiseWithResolvers<never>>();
  const send = senderTo((text) => worker.postMessage(text));
  let lastId = 0;
  let crash: Error | undefined;
  worker.addEventListener("message", ({ data }: MessageEvent<string>) => {
    for (const { id, result, error } of JSON.parse(data)) {
      if (error) calls.get(id)?.reject(unpackError(error));
      else calls.get(id)?.resolve(result as never);
      calls.delete(id);
    }
  });
  worker.addEventListener("error", ({ message }) => {
    crash = new Error(`a worker failed: ${message}`);
    for (const call of calls.values()) call.reject(crash);
  });
  return (name, ...args) => {
    if (crash) return Promise.reject(crash);
    const call = Promise.withResolvers<never>();
    calls.set(++lastId, call);
    send([lastId, name, args]);
    return call.promise;
  };
}
