import { fromBinary, fromJson, toBinary } from "@bufbuild/protobuf";
import { Client, credentials } from "@grpc/grpc-js";
import { WalletHistoryClient } from "../../src/client/index.ts";
import { ROUTES } from "../../src/generated/v2/services.ts";
import { call } from "./rpc.ts";

type Ask = (method: string, params: Record<string, unknown>) => Promise<unknown>;

/** Each way to call a JSON-RPC method of the ledger, up to a parsed answer. */
export function interfacesOf({
  url,
  grpcUrl,
}: {
  url: string;
  grpcUrl: string;
}): { ways: Record<string, Ask> } & Disposable {
  const grpc = new Client(new URL(grpcUrl).host, credentials.createInsecure(), { "grpc.enable_http_proxy": 0 });
  const client = new WalletHistoryClient({ indexerUrl: url });
  const routeOf = (method: string) =>
    ROUTES.find(({ path }) => path === `/v2/wallet/${method.slice(4).replace("_", "-")}`);
  const inV2 = (params: object) =>
    Object.fromEntries(Object.entries(params).map(([name, value]) => [name, String(value)]));
  const ways: Record<string, Ask> = {
    "JSON-RPC": (method, params) => call(url, method, params),
    "the client": (method, params) => client[method.replace(/_(.)/g, (_, letter) => letter.toUpperCase())](params),
    async REST(method, params) {
      const response = await fetch(`${url}${routeOf(method).path}?${new URLSearchParams(inV2(params))}`);
      if (!response.ok) throw new Error(await response.text());
      return response.json();
    },
    gRPC(method, params) {
      const { parent, name, input, output } = routeOf(method).method;
      const [encode, decode] = [
        (message) => Buffer.from(toBinary(input, message)),
        (bytes) => fromBinary(output, bytes),
      ];
      return new Promise((resolve, reject) =>
        grpc.makeUnaryRequest(
          `/${parent.typeName}/${name}`,
          encode,
          decode,
          fromJson(input, inV2(params)),
          (error, reply) => (error ? reject(error) : resolve(reply)),
        ),
      );
    },
  };
  return { ways, [Symbol.dispose]: () => grpc.close() };
}
