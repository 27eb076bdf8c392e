import { type Endpoint, quoteNode } from "../../../chain/endpoint.ts";
import { NodeError } from "../../../chain/fault.ts";
import { RpcClient } from "../../../chain/rpc.ts";
import type { SubmitService } from "../../../generated/v2/wallet/v2/submit_pb.ts";
import { invalid, RequestError } from "../../../history/errors.ts";
import { required } from "../../../history/request.ts";
import type { Implementation } from "../endpoint.ts";

// The codes with which blurtd rejects a transaction, as opposed to failing.
const REJECTIONS = [-32000, -32003, -32602];

interface Reply {
  result?: { id?: string; block_num?: number; expired?: boolean };
  error?: { code?: number; message?: string };
}

/** Only the relay has this service. It holds no key, and passes the transaction on as it came. */
export function submitService(nodes: readonly Endpoint[], timeoutMs: number): Implementation<typeof SubmitService> {
  /** It is sent once: after a broken request nobody knows whether the node has it. So a node is tried out first. */
  async function workingNode(signal: AbortSignal): Promise<RpcClient> {
    for (const node of nodes.slice(0, -1)) {
      const answers = await new RpcClient(node, timeoutMs / 5, signal).call("get_version").catch(() => false);
      if (answers) return new RpcClient(node, timeoutMs, signal);
    }
    return new RpcClient(nodes.at(-1) as Endpoint, timeoutMs, signal);
  }

  return {
    async submitTransaction(request, signal) {
      const transaction = required("transaction", request.transaction);
      const { operations, signatures } = transaction;
      if (![operations, signatures].every((list) => Array.isArray(list) && list.length > 0)) {
        throw invalid("transaction", "it needs operations and signatures");
      }
      const rpc = await workingNode(signal);
      const { result, error } = await broadcast(rpc, transaction);
      if (result?.expired) throw invalid("transaction", "it expired before it was put in a block");
      if (typeof result?.id === "string") return { id: result.id, height: BigInt(result.block_num ?? 0) };
      if (error && REJECTIONS.includes(error.code ?? 0))
        throw invalid("transaction", quoteNode(rpc.endpoint, briefReason(String(error.message))));
      throw new RequestError(
        "unavailable",
        "the node gave no usable answer; the transaction may or may not have been taken",
      );
    },
  };
}

async function broadcast(rpc: RpcClient, transaction: object): Promise<Reply> {
  try {
    return (
      JSON.parse((await rpc.send("broadcast_transaction_synchronous", [JSON.stringify([transaction])])).toString()) ??
      {}
    );
  } catch (error) {
    if (error instanceof NodeError || error instanceof SyntaxError) return {};
    throw error;
  }
}

/** The node puts the C++ condition that failed before its words. */
function briefReason(message: string): string {
  return message.replace(/^Assert Exception:.*?: /s, "").replace(/:$/, "");
}
