// For calls that no gRPC library would make.
import { connect } from "node:http2";
import { connect as connectTcp } from "node:net";
import { afterTest } from "./cleanup.ts";

export function frame(message, flags = 0) {
  const bytes = Buffer.concat([Buffer.from([flags, 0, 0, 0, 0]), Buffer.from(message)]);
  bytes.writeUInt32BE(message.length, 1);
  return bytes;
}

/** Opens calls on one connection. */
export function rawCalls(api, localAddress = "127.0.0.1") {
  const port = Number(new URL(api.grpcUrl).port);
  const createConnection = () => connectTcp({ host: "127.0.0.1", port, localAddress });
  const session = connect(api.grpcUrl, { createConnection }).on("error", () => {});
  afterTest(() => session.destroy());
  const usual = {
    ":method": "POST",
    ":path": "/wallet.v2.WalletService/GetHistory",
    "content-type": "application/grpc",
  };
  return (headers = {}) => session.request({ ...usual, ...headers }).on("error", () => {});
}

/** The headers or trailers that end a call. */
export function endingOf(call) {
  return new Promise((resolve) => {
    const take = (headers) => "grpc-status" in headers && resolve({ ...headers, code: Number(headers["grpc-status"]) });
    call.on("response", take).on("trailers", take).resume();
  });
}
