import { blockNumbers } from "../../src/events/ranges.ts";
import { bookkeepingChain } from "../../src/simulator/bookkeeping-chain.ts";
import * as faults from "../../src/simulator/faults.ts";
import { answer } from "../../src/simulator/methods.ts";
import { pick } from "../../src/simulator/random.ts";
import { eventsInHistory } from "../support/oracle.ts";

export const FORK_LIMIT = 8;
const FAULT_RATE = 0.25;

/** A growing, forking chain whose blocks span many days and keep their books, and every version of it that there has been. */
export class World {
  forks = [];
  histories = new Map();

  static async create(seed, head) {
    const timeOf = (number) => 1_600_000_000 + 1500 * number;
    const newChain = () =>
      bookkeepingChain({
        seed,
        head,
        fromGenesis: true,
        reversibleBlocks: FORK_LIMIT + 2,
        history: "chainbase",
        timeOf,
      });
    return Object.assign(new World(), { newChain, chain: await newChain(), versions: [await newChain()] });
  }

  /** Replaces so many blocks below the head, and the head. */
  async fork(depth) {
    const version = await this.newChain();
    this.forks.push(this.chain.head - depth);
    for (const first of this.forks) version.fork(first);
    this.versions.push(version);
    this.chain.fork(this.chain.head - depth);
  }

  /** To be used at once: the next call moves its head. */
  version(forks, head) {
    return Object.assign(this.versions[forks], { head });
  }

  /** An account's true events in a window, for each version of the chain, the newest version first. */
  *truths(account, first, last) {
    for (let forks = this.forks.length; forks >= 0; forks--) {
      const chain = this.version(forks, last);
      const operations = blockNumbers({ first, last }).flatMap((number) => {
        const { id } = chain.header(number);
        if (!this.histories.has(id)) this.histories.set(id, chain.replies(number).operations);
        return this.histories.get(id);
      });
      yield eventsInHistory(account, operations.entries().toArray());
    }
  }

  /** A node that fails one request in four, in any of the ways that nodes do. */
  unreliable(random) {
    const lagging = (exchange) => {
      const backend = this.version(this.forks.length, this.chain.head - 30);
      return exchange.respond(exchange.calls.map((call) => answer(backend, call)));
    };
    const common = [
      faults.httpStatus(500),
      faults.httpStatus(429),
      faults.httpStatus(429, { "retry-after": "0.2" }),
      faults.rpcError(-32603),
      faults.lastMemberFails,
      faults.htmlPage,
      faults.cutBody,
      faults.wrongBlock,
      faults.rewriteOperations(() => []),
      faults.rewriteOperations((operations) => faults.doubled(operations)),
      faults.rewriteOperations((operations) => operations.filter((applied) => applied.virtual_op === 0)),
      lagging,
    ];
    return (exchange) => {
      if (random() >= FAULT_RATE) return Bun.sleep(random() * 30);
      return pick(random, random() < 0.04 ? [faults.stuckBody, faults.endlessBody] : common)(exchange);
    };
  }
}
