import type { Hash } from "./hash.ts";

// Hashing into a buffer and printing that takes 40% less time than asking for hex.
const digest = new Uint8Array(32);

export const nativeHash: Hash = (data) => {
  Bun.SHA256.hash(data, digest);
  return digest.toHex();
};
