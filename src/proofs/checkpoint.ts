import { ed25519 } from "@noble/curves/ed25519.js";
import { bytesToHex, hexToBytes, utf8ToBytes } from "@noble/hashes/utils.js";

export const FORMAT_VERSION = 1;

/** What honest operators agree on. */
export interface Checkpoint {
  formatVersion: number;
  chainId: string;
  segmentBlocks: number;
  height: number;
  time: string;
  segmentsRoot: string;
  accountsRoot: string;
}

export interface Signature {
  publicKey: string;
  signature: string;
}

export interface SignedCheckpoint extends Checkpoint, Signature {}

export function fieldsOfCheckpoint(checkpoint: Checkpoint): (string | number)[] {
  const { formatVersion, chainId, segmentBlocks, height, time, segmentsRoot, accountsRoot } = checkpoint;
  return [formatVersion, chainId, segmentBlocks, height, time, segmentsRoot, accountsRoot];
}

/** The text that is signed. */
export function messageOfCheckpoint(checkpoint: Checkpoint): string {
  return `blurt-wallet-indexer checkpoint:${JSON.stringify(fieldsOfCheckpoint(checkpoint))}`;
}

export function publicKeyOf(secretKey: string): string {
  return bytesToHex(ed25519.getPublicKey(hexToBytes(secretKey)));
}

export function sign(message: string, secretKey: string): Signature {
  const signature = ed25519.sign(utf8ToBytes(message), hexToBytes(secretKey));
  return { publicKey: publicKeyOf(secretKey), signature: bytesToHex(signature) };
}

export function signCheckpoint(checkpoint: Checkpoint, secretKey: string): SignedCheckpoint {
  return { ...checkpoint, ...sign(messageOfCheckpoint(checkpoint), secretKey) };
}

export function isSigned(signed: SignedCheckpoint, message: string = messageOfCheckpoint(signed)): boolean {
  const isHex = (value: unknown, digits: number): boolean =>
    typeof value === "string" && value.length === digits && /^[0-9a-f]*$/.test(value);
  if (!isHex(signed.signature, 128) || !isHex(signed.publicKey, 64)) return false;
  return ed25519.verify(hexToBytes(signed.signature), utf8ToBytes(message), hexToBytes(signed.publicKey), {
    zip215: false,
  });
}
