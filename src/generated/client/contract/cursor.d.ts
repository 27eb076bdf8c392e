import { type Position } from "../events/event.js";
/** The checksum ties a cursor to its account and catches a damaged one. It is no secret, and need not be. */
export declare function encodeCursor(account: string, { block, seq }: Position): string;
export declare function decodeCursor(account: string, cursor: string): Position;
