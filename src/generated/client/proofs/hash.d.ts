/** SHA-256 of bytes or UTF-8 text, in lower-case hex. The server passes the runtime's, which is faster. */
export type Hash = (data: string | Uint8Array) => string;
export declare const portableHash: Hash;
export declare const ZERO_HASH: string;
/** Something that an operator sent is not what the trusted keys have signed. */
export declare class ProofError extends Error {
    readonly name = "ProofError";
}
/** Preimages join hashes as text, so one of another length could shift what follows it. */
export declare function requireHash(value: unknown): string;
export declare function packPath(path: readonly string[]): Uint8Array;
/** From the base64 that REST gives. */
export declare function unpackPath(base64?: string): string[];
