import { do_not_optimize, measure } from "mitata";
import { checkReply } from "../../src/chain/reply.ts";
import { decodeOperations } from "../../src/events/decode.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { countEvents, encodeEvents } from "../../src/store/event-rows.ts";
import { benchChain } from "../support/chains.ts";
import { figure, heading } from "../support/report.ts";

export async function micro(): Promise<void> {
  heading("One batch of the dense chain, on one thread");
  const chain = benchChain("dense", 100);
  const replies = blockNumbers({ first: 1, last: chain.head }).map((number) => chain.replies(number).operations);
  const bytes = Buffer.from(JSON.stringify(replies));
  const blocks = replies.map((operations) => ({ number: 0, time: 0, events: decodeOperations(operations) }));
  const steps = {
    "parse the reply": () => JSON.parse(bytes.toString()),
    "check the reply": () => replies.map((operations, index) => checkReply(index + 1, operations)),
    decode: () => replies.map(decodeOperations),
    "encode rows": () => encodeEvents(blocks, (name) => name.length),
  };
  for (const [name, step] of Object.entries(steps)) {
    const { p50 } = await measure(() => do_not_optimize(step()));
    figure(name, p50 / countEvents(blocks), "ns/event");
  }
}
