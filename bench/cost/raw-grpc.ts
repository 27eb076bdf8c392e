// For clients that misbehave. A gRPC library cannot leave a reply unread or half send a request, nor choose its address.

export const grpcHeaders = (path: string) => ({
  ":method": "POST",
  ":path": path,
  "content-type": "application/grpc",
  te: "trailers",
});

export function grpcFrame(message: Uint8Array): Buffer {
  const frame = Buffer.concat([Buffer.alloc(5), message]);
  frame.writeUInt32BE(message.length, 1);
  return frame;
}
