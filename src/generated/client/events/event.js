/** The most that the store holds as a block number or a place in a block. */
export const MAX_INT32 = 2 ** 31 - 1;
export const TRANSACTION_ID = /^[0-9a-f]{40}$/;
