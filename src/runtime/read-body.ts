/** A whole HTTP body, or undefined as soon as it is known to be longer than `maxBytes`. */
export async function readBody(message: Request | Response, maxBytes: number): Promise<Buffer | undefined> {
  const announced = message.headers.get("content-length");
  if (Number(announced) > maxBytes) return undefined;
  // Counting chunks costs a copy of each reply, so it is left to bodies whose length the runtime does not enforce.
  const exact = announced && !message.headers.has("content-encoding") && !message.headers.has("transfer-encoding");
  if (exact) return Buffer.from(await message.arrayBuffer());
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of message.body ?? []) {
    length += chunk.length;
    if (length > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.from(Bun.concatArrayBuffers(chunks));
}
