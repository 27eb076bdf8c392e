import { do_not_optimize, measure } from "mitata";
import { decodeOperations } from "../../src/events/decode.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { checkReply } from "../../src/node/checks/reply.ts";
import { toCopyInput } from "../../src/store/copy-input.ts";
import { packBlocks } from "../../src/store/packed-blocks.ts";
import { AccountNames } from "../../src/store/write/account-ids.ts";
import { benchChain } from "../support/chains.ts";
import { figure, heading } from "../support/report.ts";

export async function micro(): Promise<void> {
  heading("One batch of the dense chain, on one thread");
  const chain = benchChain("dense", 100);
  const replies = blockNumbers({ first: 1, last: chain.head }).map((number) => chain.replies(number).operations);
  const bytes = Buffer.from(JSON.stringify(replies));
  const blocks = replies.map((operations, index) => ({
    number: index + 1,
    time: 0,
    events: decodeOperations(operations),
  }));
  const names = new AccountNames();
  const packed = packBlocks(blocks, names);
  const ids = blockNumbers({ first: 1, last: 20_000 });
  const events = blocks.flatMap((block) => block.events).length;
  const steps = {
    "parse the reply": () => JSON.parse(new TextDecoder().decode(bytes)),
    "check the reply": () => replies.map((operations, index) => checkReply(index + 1, operations)),
    decode: () => replies.map(decodeOperations),
    "encode rows": () => packBlocks(blocks, names),
    "put ids and add up sums": () => toCopyInput([packed], () => ids),
  };
  for (const [name, step] of Object.entries(steps)) {
    const { p50 } = await measure(() => do_not_optimize(step()));
    figure(name, p50 / events, "ns/event");
  }
}
