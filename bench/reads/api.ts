import { command, serve } from "../support/processes.ts";

/** The API with both of its addresses. */
export async function startBothApis(env: Record<string, string | number>) {
  const server = await serve(
    command("api"),
    { API_BIND_PORT: 0, GRPC_BIND_PORT: 0, ...env },
    /("url":"[^"]+","grpc":"[^"]+")[^\n]*API listening/,
  );
  const { url, grpc }: Record<string, string> = JSON.parse(`{${server.url}}`);
  return { ...server, url, grpcUrl: grpc };
}
