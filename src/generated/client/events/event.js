/** The most that the store holds as a block number or a place in a block. */
export const MAX_INT32 = 2 ** 31 - 1;
export const TRANSACTION_ID = /^[0-9a-f]{40}$/;
/** The `trx_in_block` of what happens at the end of a block. */
export const NO_TRANSACTION = 2 ** 32 - 1;
/** `virtual_op` alone does not tell: it has 16 bits, so the 65,536th virtual operation of a block has 0 too. */
export function isSigned(applied) {
    return applied.virtual_op === 0 && applied.trx_in_block !== NO_TRANSACTION;
}
