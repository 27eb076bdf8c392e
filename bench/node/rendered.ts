import { nodeTime } from "../../src/simulator/blocks.ts";
import { GENESIS_TIME, type SimulatedChain } from "../../src/simulator/chain.ts";
import type { RpcCall } from "../../src/simulator/methods.ts";
import { seededRandom } from "../../src/simulator/random.ts";
import { type Digest, hashEvents } from "../support/digest.ts";

const NUMBER_WIDTH = 8;

interface Template {
  json: Buffer;
  events: number;
  hash: number;
  /** Where each operation's transaction id, block number and time stand. Only on a chain that repeats. */
  places?: { id: number; block: number; time: number; transaction: number | undefined }[];
}

/** `get_ops_in_block` replies as ready bytes, so that the node takes little from the cores that it shares. */
export class RenderedChain {
  private readonly templates: Template[];

  constructor(chain: SimulatedChain, period: number) {
    const repeats = chain.head > period;
    this.templates = Array.from({ length: Math.min(period, chain.head) }, (_, index) => {
      const operations = chain.replies(index + 1)?.operations ?? [];
      const text = JSON.stringify(operations);
      if (!repeats) return { json: Buffer.from(text), ...hashEvents(operations) };
      const json = Buffer.from(text.replace(/(?<=,"block":)\d+/g, " ".repeat(NUMBER_WIDTH)));
      let at = 0;
      const after = (key: string): number => {
        at = json.indexOf(key, at) + key.length;
        return at;
      };
      const places = operations.map((applied) => ({
        id: after('{"trx_id":"'),
        block: after(',"block":'),
        time: after(',"timestamp":"'),
        transaction: applied.virtual_op === 0 ? applied.trx_in_block : undefined,
      }));
      return { json, places, ...hashEvents(operations) };
    });
  }

  reply(calls: Required<RpcCall>[], batched: boolean): Response {
    const templates = calls.map(({ params }) => this.templateOf(Number(params[0])));
    const body = Buffer.allocUnsafe(templates.reduce((bytes, { json }) => bytes + json.length + 64, 2));
    let at = batched ? body.latin1Write("[", 0) : 0;
    for (const [index, template] of templates.entries()) {
      at += body.latin1Write(`${index > 0 ? "," : ""}{"jsonrpc":"2.0","id":${calls[index].id},"result":`, at);
      body.set(template.json, at);
      if (template.places) stamp(body, at, template, Number(calls[index].params[0]));
      at += template.json.length;
      at += body.latin1Write("}", at);
    }
    if (batched) at += body.latin1Write("]", at);
    return new Response(body.subarray(0, at), { headers: { "content-type": "application/json" } });
  }

  digest(blocks: number): Digest {
    let [events, checksum] = [0, 0n];
    for (let number = 1; number <= blocks; number++) {
      const template = this.templateOf(number);
      events += template.events;
      checksum += BigInt(template.hash) * BigInt(number);
    }
    return { events, checksum: String(checksum) };
  }

  private templateOf(number: number): Template {
    return this.templates[(number - 1) % this.templates.length];
  }
}

function stamp(body: Buffer, start: number, { places = [] }: Template, number: number): void {
  const digits = String(number);
  const [time, parentTime] = [nodeTime(GENESIS_TIME + 3 * number), nodeTime(GENESIS_TIME + 3 * number - 3)];
  for (const place of places) {
    body.latin1Write(digits, start + place.block);
    body.latin1Write(place.transaction === undefined ? time : parentTime, start + place.time);
    if (place.transaction === undefined) continue;
    const random = Math.floor(seededRandom(number, place.transaction)() * 2 ** 32);
    body.latin1Write(random.toString(16).padStart(8, "0"), start + place.id);
  }
}
