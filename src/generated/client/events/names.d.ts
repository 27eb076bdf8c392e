/** A name as someone typed it, in the chain's spelling; undefined if no account can have it. */
export declare function normalizeAccount(typed: string): string | undefined;
