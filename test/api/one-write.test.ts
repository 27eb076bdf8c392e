import { expect, test } from "bun:test";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { inOneWrite, toResend } from "../../src/api/one-write.ts";

const INIT = { headers: { "content-type": "application/json" } };

test("a reply of any size arrives whole and with its length, from text or kept bytes, for three clients", async () => {
  let reply = () => new Response();
  using server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    fetch: () => Bun.sleep(0).then(reply),
  });
  const clients = [
    () => fetch(server.url).then(async (got) => [await got.text(), got.headers.get("content-length")]),
    () =>
      new Promise((resolve) =>
        get(server.url, async (got) => resolve([await text(got), got.headers["content-length"]])),
      ),
    async () => (await Bun.$`curl -s --noproxy '*' -w '|%header{content-length}' ${server.url.href}`.text()).split("|"),
  ];
  for (const length of [0, 15_103, 15_104, 22_000, 131_072, 131_073, 400_000])
    for (const letter of ["a", "é", "語"])
      for (const form of [String, toResend]) {
        const body = letter.repeat(length);
        reply = () => inOneWrite(form(body), INIT, "[", "😀]");
        const expected = `[${body}😀]`;
        for (const ask of clients) expect(await ask()).toEqual([expected, String(Buffer.byteLength(expected))]);
      }
});
