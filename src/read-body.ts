/** A whole HTTP body, or undefined as soon as it is known to be longer than `maxBytes`. */
export async function readBody(message: Request | Response, maxBytes: number): Promise<Buffer | undefined> {
  if (Number(message.headers.get("content-length")) > maxBytes) return undefined;
  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of message.body ?? []) {
    length += chunk.length;
    if (length > maxBytes) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, length);
}
