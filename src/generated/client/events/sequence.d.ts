/** Follows one block's operations in the node's order: it numbers the signed ones, and notes what is irregular. */
export declare class OperationSequence {
    /** Of the latest signed operation. The node reports 0 throughout, so it is counted here. */
    opInTrx: number;
    /** The transactions are not numbered 0, 1, 2 and so on, so the node may have left one out. */
    skipsTransaction: boolean;
    /** The virtual operations' numbers do not rise, so the node may have repeated some. */
    repeatsNumber: boolean;
    private transaction;
    private virtualOp;
    reset(): void;
    /** Returns whether the operation is a signed one. */
    next(trxInBlock: number, virtualOp: number): boolean;
}
