import { describe, expect, test } from "bun:test";
import { once } from "node:events";
import { createServer } from "node:http";
import { operatorsAt, peerTransport } from "../../src/cli/proofs/peers.ts";
import { toEndpoint } from "../../src/node/rpc/endpoint.ts";
import { RpcClient } from "../../src/node/rpc/rpc.ts";
import { SimulatedNode } from "../../src/simulator/node.ts";
import { chainWith, startNode } from "../support/chains.ts";
import { afterTest, disposeAfterTest } from "../support/cleanup.ts";

const BROADCAST = "broadcast_transaction_synchronous";
const clientOf = (url) => new RpcClient(toEndpoint(url), 10_000);
const askPeer = (url) => operatorsAt([url], 10_000)[0].get("status");
const faultOf = (call) => call.catch((error) => error.fault);

/** Keeps its connections, and records each request. `intercept` returns true when it has dealt with one. */
async function startGateway(intercept = () => false) {
  const seen = [];
  const server = createServer(async (request, response) => {
    await once(request.resume(), "end");
    const { socket, url, headers } = request;
    const reused = seen.some((earlier) => earlier.socket === socket);
    seen.push({ socket, url, headers, reused });
    if (!intercept({ socket, url, reused, response })) response.end('{"result":"fine","id":0}');
  }).listen(0, "127.0.0.1");
  const stop = () => server.close().closeAllConnections();
  afterTest(stop);
  return { url: `http://127.0.0.1:${server.address().port}`, seen, stop };
}

async function failuresOfPlainFetch(node) {
  let failures = 0;
  for (let left = 200; left > 0; left--) {
    await fetch(node.url, { method: "POST", body: '{"method":"get_version"}' }).then(
      (response) => {
        expect(response.headers.get("connection")).not.toBe("close");
        return response.json();
      },
      () => failures++,
    );
  }
  return failures;
}

describe("connections", () => {
  test("a plain fetch loop meets dead connections at the simulator, unless it is told to keep them", async () => {
    const chain = chainWith(1, {});
    expect(await failuresOfPlainFetch(startNode(chain))).toBeGreaterThan(0);
    const gateway = disposeAfterTest(new SimulatedNode(chain, 0, { keepConnections: true }));
    expect(await failuresOfPlainFetch(gateway)).toBe(0);
  });

  test("no read is lost to a node that closes connections, and it soon gets a new one for each", async () => {
    const asked = [];
    const node = startNode(chainWith(100, {}), ({ request }) => void asked.push(request.headers.get("connection")));
    const reader = async () => {
      for (let block = 1; block <= 100; block++)
        expect((await clientOf(node.url).call("get_ops_in_block", [block, false]))[0].block).toBe(block);
    };
    await Promise.all([reader(), reader(), reader()]);
    expect(asked).toHaveLength(300);
    expect(asked.slice(-20)).toEqual(Array(20).fill("close"));
  });

  test("a gateway that drops its idle connections once loses no read, and keeps its connections", async () => {
    let dropping = false;
    const gateway = await startGateway(({ socket, reused }) => dropping && reused && socket.destroy());
    const rpc = clientOf(gateway.url);
    const eight = () => Promise.all(Array.from({ length: 8 }, () => rpc.call("get_version")));
    await eight();
    dropping = true;
    expect(await eight()).toEqual(Array(8).fill("fine"));
    expect(gateway.seen.length).toBeGreaterThan(16);
    dropping = false;
    for (let left = 20; left > 0; left--) await rpc.call("get_version");
    expect(gateway.seen.slice(-19).every(({ reused }) => reused)).toBe(true);
  });

  test("an outage is the fault of the very next call", async () => {
    const broken = await startGateway(({ socket }) => socket.destroy());
    const rpc = clientOf(broken.url);
    expect(await faultOf(rpc.call("get_version"))).toMatchObject({ kind: "down", unsent: false });
    expect(broken.seen).toHaveLength(2);
    broken.stop();
    expect(await faultOf(rpc.call("get_version"))).toMatchObject({ message: "is unreachable (ECONNREFUSED)" });
  });

  test("a broadcast has a connection of its own, goes once, and its fault says whether it left", async () => {
    let dropping = false;
    const gateway = await startGateway(({ socket }) => dropping && socket.destroy());
    const rpc = clientOf(gateway.url);
    await rpc.call("get_version");
    await rpc.call(BROADCAST);
    dropping = true;
    expect(await faultOf(rpc.call(BROADCAST))).toMatchObject({ kind: "down", unsent: false });
    expect(gateway.seen.map(({ reused }) => reused)).toEqual([false, false, false]);
    gateway.stop();
    expect(await faultOf(rpc.call(BROADCAST))).toMatchObject({ kind: "down", unsent: true });
  });
});

test("a peer gets the credentials in its URL", async () => {
  const peer = await startGateway();
  await askPeer(peer.url.replace("//", "//reader:p%40ss@"));
  expect(peer.seen[0].headers.authorization).toBe(`Basic ${btoa("reader:p@ss")}`);
});

describe("redirects", () => {
  const redirect = (response, status, location) => response.writeHead(status, { location }).end();
  const startMoved = (status, to) => startGateway(({ url, response }) => url === "/" && redirect(response, status, to));

  test.each([307, 308])("%d within the origin is followed with the credentials, and remembered", async (status) => {
    const gateway = await startMoved(status, "/rpc");
    const url = gateway.url.replace("//", "//reader:secret@");
    for (let left = 2; left > 0; left--) expect(await clientOf(url).call("get_version")).toBe("fine");
    expect(gateway.seen.map(({ url }) => url)).toEqual(["/", "/rpc", "/rpc"]);
    expect(gateway.seen[1].headers.authorization).toBe(`Basic ${btoa("reader:secret")}`);
  });

  test("a remembered path is given up when it stops working", async () => {
    let place = "/old";
    const gateway = await startGateway(({ url, response }) =>
      url === "/" ? redirect(response, 307, place) : url !== place && response.writeHead(404).end(),
    );
    const rpc = clientOf(gateway.url);
    await rpc.call("get_version");
    place = "/new";
    await faultOf(rpc.call("get_version"));
    expect(await rpc.call("get_version")).toBe("fine");
  });

  test("one to another origin is named without its path, and nothing is sent there", async () => {
    const elsewhere = await startGateway();
    const gateway = await startMoved(308, `${elsewhere.url}/key123`);
    const peer = await startGateway(({ response }) => redirect(response, 308, `${elsewhere.url}/key123`));
    const { message } = await faultOf(clientOf(gateway.url).call("get_version"));
    expect(message).toStartWith(`redirects to ${elsewhere.url} (HTTP 308)`);
    await expect(askPeer(peer.url)).rejects.toThrow(message);
    expect(elsewhere.seen).toEqual([]);
  });

  test("a loop ends, a broadcast is not repeated, and a peer's redirect is followed", async () => {
    const loop = await startMoved(308, "/");
    expect(await faultOf(clientOf(loop.url).call("get_version"))).toMatchObject({ message: "redirects in a loop" });
    const gateway = await startMoved(308, "/rpc");
    expect(await faultOf(clientOf(gateway.url).call(BROADCAST))).toMatchObject({ unsent: true });
    expect(gateway.seen).toHaveLength(1);
    const peer = await startMoved(308, "/v2");
    expect(await (await peerTransport(5000).fetch(peer.url, {})).json()).toMatchObject({ result: "fine" });
  });
});

describe("HTTP_PROXY", () => {
  function useProxy({ url }, exempt = "") {
    const proxy = url.replace("//", "//me:hunter2@");
    for (const [name, value] of Object.entries({ http_proxy: proxy, no_proxy: exempt, NO_PROXY: exempt })) {
      const before = process.env[name];
      afterTest(() =>
        before === undefined ? delete process.env[name] : Object.assign(process.env, { [name]: before }),
      );
      process.env[name] = value;
    }
  }
  /** On loopback, but taken for a public node. */
  const publicClientOf = ({ url }) => new RpcClient({ ...toEndpoint(url), local: false }, 10_000);
  const refuse = ({ response }) => response.writeHead(502).end();

  test("a local node or peer is called directly", async () => {
    const [proxy, node] = [await startGateway(refuse), await startGateway()];
    useProxy(proxy);
    expect(await clientOf(node.url).call("get_version")).toBe("fine");
    expect((await peerTransport(5000).fetch(node.url, {})).status).toBe(200);
    expect(proxy.seen).toEqual([]);
  });

  test("a fault through the proxy names it, without its password", async () => {
    const [proxy, node] = [await startGateway(refuse), await startGateway()];
    useProxy(proxy, "other.invalid, 127.0.0.1:1");
    const message = async () => (await faultOf(publicClientOf(node).call("get_version"))).message;
    expect(await message()).toBe(`answered HTTP 502, through the proxy ${proxy.url}`);
    await expect(askPeer("http://peer.invalid")).rejects.toThrow(`answered HTTP 502, through the proxy ${proxy.url}`);
    proxy.stop();
    await expect(askPeer("http://peer.invalid")).rejects.toThrow(`(ECONNREFUSED), through the proxy ${proxy.url}`);
    expect(await message()).toBe(`is unreachable (ECONNREFUSED), through the proxy ${proxy.url}`);
  });

  test.each(["*", "127.0.0.1", "a.invalid 127.0.0.0/8"])("with NO_PROXY=%s the proxy is not blamed", async (exempt) => {
    const [proxy, node] = [await startGateway(), await startGateway(refuse)];
    useProxy(proxy, exempt);
    expect(await faultOf(publicClientOf(node).call("get_version"))).toMatchObject({ message: "answered HTTP 502" });
  });
});
