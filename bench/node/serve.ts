import type { SignedBlock } from "../../src/simulator/blocks.ts";
import { capped, paced } from "../../src/simulator/faults.ts";
import { type Exchange, type Misbehaviour, SimulatedNode } from "../../src/simulator/node.ts";
import { benchChain, CHAINS } from "../support/chains.ts";
import type { NodeOptions } from "../support/processes.ts";
import { blurtdCosts } from "./costs.ts";
import { RenderedChain } from "./rendered.ts";

const options: NodeOptions = JSON.parse(process.argv[2]);
const chain = benchChain(options.chain, options.head);
const rendered = new RenderedChain(chain, CHAINS[options.chain].period);
if (!options.onDemand) rendered.renderAhead(options.head);

function limitOf({ cap, requestsPerSecond, blurtdCosts: costs }: NodeOptions): Misbehaviour | undefined {
  if (cap) return capped(cap);
  if (requestsPerSecond) return paced(requestsPerSecond);
  return costs ? blurtdCosts() : undefined;
}

function renderedReply({ calls, batched, replies, respond }: Exchange): Response | undefined {
  if (calls[0].method === "get_ops_in_block") return rendered.reply(calls, batched);
  if (calls[0].method !== "get_block") return undefined;
  return respond(
    replies().map((reply, index) => ({
      ...reply,
      result: reply.result && rendered.withIds(Number(calls[index].params[0]), reply.result as SignedBlock),
    })),
  );
}

const urls = Array.from({ length: options.count ?? 1 }, () => {
  const node = new SimulatedNode(chain);
  const limit = limitOf(options);
  if (!limit) node.shortcut = (request) => rendered.replyToText(request);
  node.misbehaviour = async (exchange) => {
    const [{ method, params }] = exchange.calls;
    if (method === "digest") return Response.json(rendered.digest(Number(params[0])));
    const refusal = await limit?.(exchange);
    return refusal ?? renderedReply(exchange);
  };
  return node.url;
});
console.log(urls.join());
