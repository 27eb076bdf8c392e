import type { AppliedOperation } from "../events/event.ts";
import type { Exchange, Misbehaviour } from "./node.ts";

type Rewrite = (operations: AppliedOperation[], block: number) => AppliedOperation[];

/** The blocks whose operations a request asks for. */
export function blocksAsked({ calls }: Exchange): number[] {
  return calls.filter((call) => call.method === "get_ops_in_block").map((call) => Number(call.params[0]));
}

/** Changes what `get_ops_in_block` gives, as a faulty history plugin does. `get_block` stays true. */
export function rewriteOperations(rewrite: Rewrite): Misbehaviour {
  return (exchange) => {
    if (blocksAsked(exchange).length === 0) return undefined;
    const replies = exchange.replies().map((reply, index) => {
      const block = Number(exchange.calls[index]?.params[0]);
      return { ...reply, result: rewrite(reply.result as AppliedOperation[], block) };
    });
    return exchange.respond(replies);
  };
}

/** As rocksdb does after a restart: each transaction's operations over again, and each virtual operation. */
export function doubled(operations: AppliedOperation[], times = 2): AppliedOperation[] {
  const groups = Map.groupBy(operations, (applied) => `${applied.trx_in_block}/${applied.virtual_op}`);
  return [...groups.values()].flatMap((group) => Array.from({ length: times }, () => group).flat());
}

/** As blurtd's own configuration for a history node has it. */
export const withoutBlockApi: Misbehaviour = ({ calls, respond }) => {
  if (!calls[0]?.method.startsWith("get_block")) return undefined;
  const error = { code: -32003, message: "Assert Exception:_block_api: block_api_plugin not enabled." };
  return respond(calls.map(({ id }) => ({ jsonrpc: "2.0", error, id })));
};

export function httpStatus(status: number, headers: Record<string, string> = {}): Misbehaviour {
  return () => new Response("refused", { status, headers });
}

/** Misbehaves on every n-th request, and lets the others through. */
export function everyNth(n: number, misbehaviour: Misbehaviour): Misbehaviour {
  let requests = 0;
  return (exchange) => (++requests % n === 0 ? misbehaviour(exchange) : undefined);
}

export function rpcError(code: number): Misbehaviour {
  return () => Response.json({ jsonrpc: "2.0", error: { code, message: "simulated error" }, id: null });
}

/** Lets through only requests of at most `max` calls; with 1, not even a batch of one. */
export function batchLimit(max: number, refusal: Misbehaviour): Misbehaviour {
  return (exchange) => (exchange.batched && (max === 1 || exchange.calls.length > max) ? refusal(exchange) : undefined);
}

export const lastMemberFails: Misbehaviour = (exchange) => {
  const failed = {
    jsonrpc: "2.0",
    error: { code: -32603, message: "Internal Error" },
    id: exchange.calls.at(-1)?.id,
  } as const;
  return exchange.respond(exchange.replies().with(-1, failed));
};

export const htmlPage: Misbehaviour = () =>
  new Response("<html><h1>Checking your browser</h1></html>", { headers: { "content-type": "text/html" } });

export const cutBody: Misbehaviour = async (exchange) => {
  const whole = await exchange.respond(exchange.replies()).text();
  return new Response(whole.slice(0, whole.length / 2));
};

/** Sends the headers and a byte, then nothing. */
export const stuckBody: Misbehaviour = () =>
  new Response(new ReadableStream({ start: (controller) => controller.enqueue(Buffer.from("[")) }));

/** Sends white space until the client hangs up. */
export const endlessBody: Misbehaviour = () => {
  const chunk = Buffer.alloc(1 << 20, " ");
  const pull = async (controller: ReadableStreamDefaultController): Promise<void> => {
    await Bun.sleep(1);
    controller.enqueue(chunk);
  };
  return new Response(new ReadableStream({ pull }));
};

/** Answers each call for a block's operations with the next block's. */
export const wrongBlock: Misbehaviour = (exchange) => {
  for (const call of exchange.calls)
    if (call.method === "get_ops_in_block") call.params[0] = Number(call.params[0]) + 1;
  return undefined;
};

/** A distant node that answers HTTP 429 to requests beyond so many at once. */
export function capped({ latencyMs, atOnce }: { latencyMs: number; atOnce: number }): Misbehaviour {
  let open = 0;
  return async (exchange) => {
    if (open >= atOnce) return httpStatus(429)(exchange);
    open++;
    await Bun.sleep(latencyMs);
    open--;
    return undefined;
  };
}

/** Makes requests wait their turn, so that no more than so many are answered in a second. */
export function paced(requestsPerSecond: number): Misbehaviour {
  let nextAt = 0;
  return async () => {
    const turn = Math.max(nextAt, performance.now());
    nextAt = turn + 1000 / requestsPerSecond;
    await Bun.sleep(turn - performance.now());
    return undefined;
  };
}
