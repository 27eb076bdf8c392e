import { invalid, RequestError } from "../contract/errors.ts";
import { required } from "../contract/request.ts";
import { TRANSACTION_ID } from "../events/event.ts";
import type { Logger } from "../runtime/log.ts";
import { type Endpoint, quoteNode } from "./rpc/endpoint.ts";
import { NodeError } from "./rpc/fault.ts";
import { RpcClient } from "./rpc/rpc.ts";

const BROADCAST = "broadcast_transaction_synchronous";
const PARSE_ERROR = -32700;
// The codes with which blurtd rejects a transaction, though it gives them to some failures of its own too.
const REJECTIONS = [-32000, -32003, -32602];
const NODE_FAILURE = /^(Unable to acquire database lock|Unknown (error|exception)|Internal Error)/i;
const DUPLICATE = /^(Duplicate transaction check failed|Transaction is a duplicate)/;
// Also its answer to an expiration that lies too far ahead.
const EXPIRED = /^transaction expiration exception$/;
// Leaves time to say that the outcome is unknown, before the request's own deadline says only that it timed out.
const SHARE_OF_DEADLINE = 0.9;

interface Reply {
  result?: { id?: string; block_num?: number; expired?: boolean };
  error?: { code?: number; message?: string; data?: { stack?: { data?: { trx_ix?: unknown } }[] } };
}

export interface RelayOptions {
  /** For one call to a node. */
  timeoutMs: number;
  /** For the whole request. */
  deadlineMs: number;
  log: Logger;
}

/** A refusal that a node which is behind gives to a good transaction too, so the next node is asked. */
class UntimelyError extends RequestError {
  constructor(problem: string) {
    super(
      "invalid",
      `invalid transaction: ${problem}; if you sent it before, look for it in the account's history before you sign a new one`,
    );
  }
}

/** Holds no key, and passes the transaction on as it came. */
export async function submitTransaction(
  sent: Record<string, unknown> | undefined,
  nodes: readonly Endpoint[],
  { timeoutMs, deadlineMs, log }: RelayOptions,
  signal: AbortSignal,
): Promise<{ id: string; height: number }> {
  const transaction = required("transaction", sent);
  const { operations, signatures } = transaction;
  if (![operations, signatures].every((list) => Array.isArray(list) && list.length > 0)) {
    throw invalid("transaction", "it needs operations and signatures");
  }
  const giveUpAt = Date.now() + deadlineMs * SHARE_OF_DEADLINE;
  const timeLeft = (): number => Math.min(timeoutMs, giveUpAt - Date.now());
  let refusal: RequestError | undefined;
  for (const node of nodes) {
    let sent = false;
    try {
      // After a broken broadcast nobody knows whether the node has it. So a node is tried out while there is another.
      if (node !== nodes.at(-1)) await new RpcClient(node, timeLeft() / 5, signal).call("get_version");
      sent = true;
      return receiptOf(node, await broadcast(new RpcClient(node, timeLeft(), signal), transaction));
    } catch (error) {
      if (error instanceof UntimelyError) {
        refusal = error;
        continue;
      }
      if (!(error instanceof NodeError)) throw error;
      log.warn({ node: node.name }, `the node ${error.message}`);
      if (sent && !error.fault.unsent && error.fault.kind !== "unsupported") {
        throw new RequestError(
          "unavailable",
          "outcome unknown: the node gave no usable answer, and the transaction may have been taken; " +
            "send the same one again, and do not sign a new one",
        );
      }
    }
  }
  throw refusal ?? new RequestError("unavailable", "not sent: no node is reachable and able to broadcast");
}

async function broadcast(rpc: RpcClient, transaction: object): Promise<Reply> {
  const escaped = JSON.stringify([transaction]);
  const raw = withRawControls(escaped);
  const reply = await send(rpc, raw);
  // A gateway that insists on valid JSON has passed nothing on.
  return reply.error?.code === PARSE_ERROR && raw !== escaped ? send(rpc, escaped) : reply;
}

async function send(rpc: RpcClient, params: string): Promise<Reply> {
  const bytes = await rpc.send(BROADCAST, [params]);
  const [result] = rpc.resultsIn(bytes, BROADCAST, 1);
  if (result instanceof NodeError && result.fault.kind === "unsupported") throw result;
  return JSON.parse(new TextDecoder().decode(bytes)) ?? {};
}

/** blurtd misreads \b, \f and \u escapes, so that the signature no longer fits. It takes the bytes themselves. */
function withRawControls(json: string): string {
  return json.replace(/\\(?:u00..|.)/g, (sequence) =>
    /^\\([bf]|u00)/.test(sequence) ? JSON.parse(`"${sequence}"`) : sequence,
  );
}

/** Throws a RequestError for the node's verdict on the transaction, and a NodeError when it gave none. */
function receiptOf(node: Endpoint, { result, error }: Reply): { id: string; height: number } {
  if (result?.expired) throw invalid("transaction", "it expired before it was put in a block");
  if (typeof result?.id === "string") return { id: result.id, height: result.block_num ?? 0 };
  const reason = briefReason(error?.message ?? "no result");
  if (!REJECTIONS.includes(error?.code ?? 0) || NODE_FAILURE.test(reason))
    throw new NodeError("bad-reply", `answered a broadcast with: ${quoteNode(node, reason)}`);
  if (DUPLICATE.test(reason)) {
    const id = String(error?.data?.stack?.[0]?.data?.trx_ix);
    const name = TRANSACTION_ID.test(id) ? `transaction ${id}` : "this transaction";
    throw new RequestError(
      "already-exists",
      `the node already has ${name}, in a block or waiting for one; do not sign a new one`,
    );
  }
  // A node forgets a transaction's id when it expires, even if it is in a block.
  if (EXPIRED.test(reason)) throw new UntimelyError("it has expired, or expires too far ahead");
  if (/tapos/i.test(reason)) throw new UntimelyError("it refers to a block that the node does not have");
  throw invalid("transaction", quoteNode(node, reason));
}

/** The node puts the C++ condition that failed before its words. */
function briefReason(message: unknown): string {
  return String(message)
    .replace(/^Assert Exception:(.*?: )?/s, "")
    .replace(/:$/, "");
}
