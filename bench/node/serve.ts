import { capped, paced } from "../../src/simulator/faults.ts";
import { ReadyResponse } from "../../src/simulator/http.ts";
import { type Exchange, type Misbehaviour, SimulatedNode } from "../../src/simulator/node.ts";
import { benchChain, CHAINS } from "../support/chains.ts";
import type { NodeOptions } from "../support/processes.ts";
import { blurtdCosts } from "./costs.ts";
import { RenderedChain } from "./rendered.ts";

const options: NodeOptions = JSON.parse(process.argv[2]);
const chain = benchChain(options.chain, options.head);
const rendered = new RenderedChain(chain, CHAINS[options.chain].period);
if (!options.onDemand) rendered.renderAhead(options.head);
const signedBlocks = new Map<number, string>();
if (options.signedAhead)
  for (const number of rendered.withTransactions(options.head)) signedBlocks.set(number, renderSigned(number));

function limitOf({ cap, requestsPerSecond, blurtdCosts: costs }: NodeOptions): Misbehaviour | undefined {
  if (cap) return capped(cap);
  if (requestsPerSecond) return paced(requestsPerSecond);
  return costs ? blurtdCosts() : undefined;
}

function renderedReply({ calls, batched }: Exchange): Response | undefined {
  if (calls[0].method === "get_ops_in_block") return rendered.reply(calls, batched);
  if (calls[0].method !== "get_block") return undefined;
  const members = calls.map(({ id, params }) => {
    const number = Number(params[0]);
    return `{"jsonrpc":"2.0","result":${signedBlocks.get(number) ?? renderSigned(number)},"id":${id}}`;
  });
  return new ReadyResponse(Buffer.from(batched ? `[${members}]` : members[0], "latin1"));
}

/** A character stands for a byte. */
function renderSigned(number: number): string {
  const block = chain.replies(number)?.block;
  return Buffer.from(JSON.stringify(block ? rendered.withIds(number, block) : null)).latin1Slice();
}

const urls = Array.from({ length: options.count ?? 1 }, () => {
  const node = new SimulatedNode(chain);
  const limit = limitOf(options);
  if (!limit) node.shortcut = (request) => rendered.replyToText(request);
  node.misbehaviour = async (exchange) => {
    const [{ method, params }] = exchange.calls;
    if (method === "digest") return Response.json(rendered.digest(Number(params[0])));
    if (method === "with_transactions") return Response.json(rendered.withTransactions(Number(params[0])));
    const refusal = await limit?.(exchange);
    return refusal ?? renderedReply(exchange);
  };
  return node.url;
});
console.log(urls.join());
