const UTF8 = new TextDecoder();

/** A whole HTTP body, or undefined as soon as it is known to be longer than `maxBytes`. */
export async function readBody(message: Request | Response, maxBytes: number): Promise<Buffer | undefined> {
  if (Number(message.headers.get("content-length")) > maxBytes) return undefined;
  if (isKnownToFit(message, maxBytes)) return Buffer.from(await message.arrayBuffer());
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of message.body ?? []) {
    length += chunk.length;
    if (length > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.from(Bun.concatArrayBuffers(chunks));
}

/** The same, as text. */
export function readBodyText(message: Request, maxBytes: number): Promise<string | undefined> {
  if (isKnownToFit(message, maxBytes)) return message.text();
  return readBody(message, maxBytes).then((body) => body && UTF8.decode(body));
}

/** Counting chunks costs a copy of each body, so it is left to those whose length the runtime does not enforce. */
function isKnownToFit({ headers }: Request | Response, maxBytes: number): boolean {
  const announced = Number(headers.get("content-length") ?? Number.NaN);
  return announced <= maxBytes && !headers.has("content-encoding") && !headers.has("transfer-encoding");
}
