import { describe, expect, test } from "bun:test";
import { createServer, request as httpRequest } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { answer, plainCall } from "../../src/simulator/methods.ts";
import { CHROMIUM, openPage } from "../support/browser.ts";
import { blocksOf, busyChain, databaseWith } from "../support/chains.ts";
import { afterTest } from "../support/cleanup.ts";
import { ROOT, spawnProcess } from "../support/commands.ts";
import { startApi } from "../support/services.ts";
import { freePort } from "../support/tools.ts";

const CLIENT = join(ROOT, "src/generated/client.js");
const CHAIN = busyChain(7);
const NODE = Bun.which("node");

/** A node that pages may call. It answers unless `intercept` deals with the request, as it must with a stream. */
async function startServer(intercept) {
  const server = createServer(async (request, response) => {
    response.setHeader("access-control-allow-origin", "*");
    response.setHeader("access-control-allow-headers", "content-type, authorization");
    if (request.url === "/page" || request.method === "OPTIONS") return response.end();
    if (request.url.includes("/stream/")) return intercept(request, response);
    const call = await json(request).catch(() => ({ method: "" }));
    if (!intercept(request)) response.end(JSON.stringify(answer(CHAIN, plainCall(call))));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  afterTest(() => server.close().closeAllConnections());
  return `127.0.0.1:${server.address().port}`;
}

const inProcess = (program) => async (job, input) => {
  const code = `console.log(JSON.stringify(await (${job})(await import(${JSON.stringify(CLIENT)}), ${JSON.stringify(input)})))`;
  const { output } = await spawnProcess([...program, "-e", code], {}).finished();
  return JSON.parse(output);
};

async function inBrowser(job, input) {
  const { page } = await openPage();
  // Playwright answers preflights itself while it intercepts requests.
  await page.unrouteAll();
  await page.goto(`http://${await startServer(() => false)}/page`);
  const bundle = await (await Bun.build({ entrypoints: [CLIENT] })).outputs[0].text();
  const module = JSON.stringify(`data:text/javascript,${encodeURIComponent(bundle)}`);
  return page.evaluate(`import(${module}).then((library) => (${job})(library, ${JSON.stringify(input)}))`);
}

async function askOften({ WalletHistoryClient }, nodeUrl) {
  const client = new WalletHistoryClient({ nodeUrl });
  const answers = [];
  for (let turn = 0; turn < 10; turn++)
    answers.push(await client.getStatus().then((status) => status.indexed_block, String));
  return answers;
}

async function follow({ WalletHistoryClient }, indexerUrl) {
  const [stop, seen] = [new AbortController(), { events: [], errors: [] }];
  for await (const event of new WalletHistoryClient({ indexerUrl }).subscribe(
    { accounts: Array.from({ length: 12 }, (_, index) => `user-${index}`), op_types: ["transfer"] },
    {
      fromBlock: 1,
      retryMs: 1,
      signal: stop.signal,
      onProgress: (block) => block === 7 && stop.abort(),
      onError: (error) => seen.errors.push(error.message),
    },
  ))
    seen.events.push([event.block_num, event.block_seq]);
  return seen;
}

async function failures({ WalletHistoryClient, HistoryVerifier }, urls) {
  const spell = (error) =>
    error instanceof Object ? Object.getOwnPropertyNames(error).map((name) => spell(error[name])) : String(error);
  const asks = urls.flatMap((url) => [
    async () => new WalletHistoryClient({ nodeUrl: url, indexerUrl: url }).getStatus(),
    async () => new HistoryVerifier({ urls: [url], trustedKeys: ["ab".repeat(32)] }).checkpoint(),
  ]);
  return Promise.all(asks.map((ask) => ask().then(() => "answered", spell)));
}

for (const [name, available, run] of [
  ["Bun", true, inProcess([process.execPath])],
  ["Node", NODE, inProcess([NODE, "--input-type=module"])],
  ["Chromium", CHROMIUM, inBrowser],
]) {
  describe.skipIf(!available)(`on ${name}`, () => {
    test("a read whose connection dies is sent again", async () => {
      let requests = 0;
      const host = await startServer((request) => ++requests % 4 !== 0 && request.socket.destroy());
      expect(await run(askOften, `http://${host}`)).toEqual(Array(10).fill(7));
    });

    test("a subscription sends the URL's credentials, and goes on after a 502 and a cut", async () => {
      const api = await startApi(await databaseWith(CHAIN), { WALLET_API_ALLOWED_ORIGINS: "*" });
      const passwords = [];
      const host = await startServer((request, response) => {
        const turn = passwords.push(request.headers.authorization);
        if (turn === 1) return response.writeHead(502).end("Bad Gateway");
        const relay = (reply) => {
          response.writeHead(reply.statusCode, { "content-type": reply.headers["content-type"] });
          if (turn > 2) return reply.pipe(response);
          reply.on("data", (data) =>
            data.includes("data:") ? response.write(data.subarray(0, 600), () => request.socket.end()) : null,
          );
        };
        const upstream = request.pipe(httpRequest(`${api.url}${request.url}`, { method: "POST" }, relay));
        response.on("close", () => upstream.on("error", () => {}).destroy());
      });
      const events = blocksOf(CHAIN)
        .flatMap((block) => block.events)
        .filter(({ op_type }) => op_type === "transfer")
        .map((event) => [event.block_num, event.block_seq]);
      expect(events.length).toBeGreaterThan(1);
      expect(await run(follow, `http://reader:secret@${host}`)).toEqual({
        events,
        errors: ["no usable reply (HTTP 502)", "the stream was cut"],
      });
      expect(passwords).toEqual(Array(3).fill(`Basic ${btoa("reader:secret")}`));
    });

    test("credentials in a URL are sent, and no error holds them or a key", async () => {
      const seen = new Set();
      const host = await startServer((request) => void seen.add(request.headers.authorization));
      expect(await run(askOften, `http://reader:p%40ss-é%@${host}`)).toEqual(Array(10).fill(7));
      const down = `127.0.0.1:${freePort()}`;
      const errors = await run(failures, [
        `http://reader:SECRET@${down}`,
        `http://${down}/SECRET?key=SECRET`,
        "http://reader:SECRET@127.0.0.1:99999",
      ]);
      expect(JSON.stringify(errors)).not.toMatch(/SECRET|answered/);
      await run(failures, [`http://operator@${host}`]);
      const basic = (pair) => `Basic ${Buffer.from(pair).toString("base64")}`;
      expect([...seen]).toEqual([basic("reader:p@ss-é%"), basic("operator:")]);
    });
  });
}
