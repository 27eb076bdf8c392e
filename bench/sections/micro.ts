import { do_not_optimize, measure } from "mitata";
import { toBatch } from "../../src/events/batch.ts";
import { decodeOperations } from "../../src/events/decode.ts";
import { NameTable } from "../../src/events/name-table.ts";
import { blockNumbers } from "../../src/events/ranges.ts";
import { Scanner } from "../../src/ingest/scan/scanner.ts";
import { checkReply } from "../../src/node/checks/reply.ts";
import { encodeEvents } from "../../src/store/event-row.ts";
import { SortedEvents } from "../../src/store/write/sorted-events.ts";
import { benchChain } from "../support/chains.ts";
import { figure, heading } from "../support/report.ts";

export async function micro(): Promise<void> {
  heading("One batch of the dense chain, on one thread");
  const chain = benchChain("dense", 100);
  const replies = blockNumbers({ first: 1, last: chain.head }).map((number) => chain.replies(number).operations);
  const bytes = Buffer.from(JSON.stringify(replies.map((result, id) => ({ jsonrpc: "2.0", result, id }))));
  const blocks = replies.map((operations, index) => ({
    number: index + 1,
    time: 0,
    events: decodeOperations(operations),
  }));
  const scanner = new Scanner(new NameTable());
  const scan = () => scanner.scan(bytes, { first: 1, last: chain.head }).batch;
  const batch = scan();
  const ids = blockNumbers({ first: 1, last: 20_000 });
  const events = blocks.flatMap((block) => block.events).length;
  const steps = {
    "parse the reply": () => JSON.parse(new TextDecoder().decode(bytes)),
    "check the reply": () => replies.map((operations, index) => checkReply(index + 1, operations)),
    decode: () => replies.map(decodeOperations),
    "fill a batch from events": () => toBatch(blocks, scanner.builder),
    "scan, in place of those four": scan,
    "sort and encode for COPY": () => [...encodeEvents(new SortedEvents([batch], () => ids))],
  };
  for (const [name, step] of Object.entries(steps)) {
    const { p50 } = await measure(() => do_not_optimize(step()));
    figure(name, p50 / events, "ns/event");
  }
}
