import type { Hash } from "./hash.ts";

export const nativeHash: Hash = (data) => Bun.SHA256.hash(data, "hex");
