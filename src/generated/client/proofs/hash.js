import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";
export const portableHash = (data) => bytesToHex(sha256(typeof data === "string" ? utf8ToBytes(data) : data));
export const ZERO_HASH = "0".repeat(64);
/** Something that an operator sent is not what the trusted keys have signed. */
export class ProofError extends Error {
    name = "ProofError";
}
/** Preimages join hashes as text, so one of another length could shift what follows it. */
export function requireHash(value) {
    if (typeof value === "string" && /^[0-9a-f]{64}$/.test(value))
        return value;
    throw new ProofError("a hash is malformed");
}
export function packPath(path) {
    return hexToBytes(path.join(""));
}
/** From the base64 that REST gives. */
export function unpackPath(base64 = "") {
    if (!/^[A-Za-z0-9+/]*={0,2}$/.test(base64) || base64.length % 4 !== 0)
        throw new ProofError("a path is malformed");
    const hex = bytesToHex(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)));
    return (hex.match(/.{1,64}/g) ?? []).map(requireHash);
}
