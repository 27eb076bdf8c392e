import { blockNumbers } from "../../src/events/ranges.ts";
import { nodeTime, type SignedBlock } from "../../src/simulator/blocks.ts";
import { GENESIS_TIME, type SimulatedChain } from "../../src/simulator/chain.ts";
import { ReadyResponse } from "../../src/simulator/http.ts";
import type { RpcCall } from "../../src/simulator/methods.ts";
import { seededRandom } from "../../src/simulator/random.ts";
import { BATCH_BLOCKS, operationsRequest } from "../contenders/plain-fetch.ts";
import { type Digest, hashEvents } from "../support/digest.ts";

const ID_AT = '{"trx_id":"'.length;
const RANDOM_DIGITS = 8;
const ID_DIGITS = 40;
const NO_ID_START = "0".repeat(RANDOM_DIGITS);

function idStart(block: number, transaction: number): string {
  return Math.floor(seededRandom(block, transaction)() * 2 ** 32)
    .toString(16)
    .padStart(RANDOM_DIGITS, "0");
}

/** A block's reply without its number, times and the start of its transaction ids. */
interface Template {
  /** For each operation, the text between those. A character stands for a byte. */
  operations: { transaction: number | undefined; afterId: string; afterBlock: string; afterTime: string }[];
  events: number;
  hash: number;
}

/** `get_ops_in_block` replies made beforehand, so that the node takes little from the cores that it shares. */
export class RenderedChain {
  private readonly templates: Template[];
  private readonly batches = new Map<number, Buffer>();
  private readonly byRequest = new Map<number | bigint, Buffer>();

  constructor(chain: SimulatedChain, period: number) {
    this.templates = blockNumbers({ first: 1, last: Math.min(period, chain.head) }).map((number) => {
      const applied = chain.replies(number).operations;
      const operations = applied.map((operation) => {
        const text = Buffer.from(JSON.stringify(operation)).latin1Slice();
        return {
          transaction: operation.virtual_op === 0 ? operation.trx_in_block : undefined,
          afterId: text.slice(ID_AT + RANDOM_DIGITS, text.indexOf('"block":') + '"block":'.length),
          afterBlock: text.slice(text.indexOf(',"trx_in_block"'), text.indexOf(operation.timestamp)),
          afterTime: text.slice(text.indexOf('","op":')),
        };
      });
      return { operations, ...hashEvents(applied) };
    });
  }

  renderAhead(head: number): void {
    for (let first = 1; first <= head; first += BATCH_BLOCKS) {
      const calls = blockNumbers({ first, last: first + BATCH_BLOCKS - 1 }).map((number, id) => ({
        id,
        params: [number],
      }));
      this.batches.set(first, this.render(calls, true));
      this.byRequest.set(Bun.hash(operationsRequest(first, first + BATCH_BLOCKS - 1)), this.batches.get(first));
    }
  }

  /** Every contender words a whole batch alike. */
  replyToText(request: string): Response | undefined {
    const body = this.byRequest.get(Bun.hash(request));
    return body && new ReadyResponse(body);
  }

  reply(calls: Required<RpcCall>[], batched: boolean): Response {
    const first = Number(calls[0].params[0]);
    const usual =
      calls.length === BATCH_BLOCKS &&
      calls.every(({ id, params }, index) => id === index && params[0] === first + index);
    const body = (usual && this.batches.get(first)) || this.render(calls, batched);
    return new ReadyResponse(body);
  }

  /** The chain's own `get_block` result, with the transaction ids that these replies give. */
  withIds(number: number, block: SignedBlock): SignedBlock {
    const { operations } = this.templateOf(number);
    const transactions = block.transactions.map((transaction, index) => {
      const { afterId } = operations.find((operation) => operation.transaction === index);
      return { ...transaction, transaction_id: (idStart(number, index) + afterId).slice(0, ID_DIGITS) };
    });
    return { ...block, transactions, transaction_ids: transactions.map(({ transaction_id }) => transaction_id) };
  }

  withTransactions(last: number): number[] {
    return blockNumbers({ first: 1, last }).filter(
      (number) => this.templateOf(number).operations[0].transaction !== undefined,
    );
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

  private render(calls: Pick<RpcCall, "id" | "params">[], batched: boolean): Buffer {
    let text = "";
    for (const { id, params } of calls) {
      text += `${text && ","}{"jsonrpc":"2.0","result":[${this.operationsOf(Number(params[0]))}],"id":${id}}`;
    }
    return Buffer.from(batched ? `[${text}]` : text, "latin1");
  }

  private operationsOf(number: number): string {
    const [time, parentTime] = [nodeTime(GENESIS_TIME + 3 * number), nodeTime(GENESIS_TIME + 3 * number - 3)];
    let text = "";
    for (const { transaction, afterId, afterBlock, afterTime } of this.templateOf(number).operations) {
      const signed = transaction !== undefined;
      const id = signed ? idStart(number, transaction) : NO_ID_START;
      text += `${text && ","}{"trx_id":"${id}${afterId}${number}${afterBlock}${signed ? parentTime : time}${afterTime}`;
    }
    return text;
  }

  private templateOf(number: number): Template {
    return this.templates[(number - 1) % this.templates.length];
  }
}
