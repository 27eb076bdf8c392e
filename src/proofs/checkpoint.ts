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

export interface SignedCheckpoint extends Checkpoint {
  publicKey: string;
  signature: string;
}

/** The text that is signed. */
export function messageOfCheckpoint(checkpoint: Checkpoint): string {
  const { formatVersion, chainId, segmentBlocks, height, time, segmentsRoot, accountsRoot } = checkpoint;
  return `blurt-wallet-indexer checkpoint:${JSON.stringify([formatVersion, chainId, segmentBlocks, height, time, segmentsRoot, accountsRoot])}`;
}

export function publicKeyOf(secretKey: string): string {
  return bytesToHex(ed25519.getPublicKey(hexToBytes(secretKey)));
}

export function signCheckpoint(checkpoint: Checkpoint, secretKey: string): SignedCheckpoint {
  const signature = ed25519.sign(utf8ToBytes(messageOfCheckpoint(checkpoint)), hexToBytes(secretKey));
  return { ...checkpoint, publicKey: publicKeyOf(secretKey), signature: bytesToHex(signature) };
}

export function isSigned(signed: SignedCheckpoint): boolean {
  const isHex = (value: unknown, digits: number): boolean =>
    typeof value === "string" && value.length === digits && /^[0-9a-f]*$/.test(value);
  if (!isHex(signed.signature, 128) || !isHex(signed.publicKey, 64)) return false;
  return ed25519.verify(
    hexToBytes(signed.signature),
    utf8ToBytes(messageOfCheckpoint(signed)),
    hexToBytes(signed.publicKey),
    { zip215: false },
  );
}
