export declare const FORMAT_VERSION = 1;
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
export declare function messageOfCheckpoint(checkpoint: Checkpoint): string;
export declare function publicKeyOf(secretKey: string): string;
export declare function signCheckpoint(checkpoint: Checkpoint, secretKey: string): SignedCheckpoint;
export declare function isSigned(signed: SignedCheckpoint): boolean;
