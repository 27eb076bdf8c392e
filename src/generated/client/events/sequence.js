import { isSigned } from "./event.js";
/** Follows one block's operations in the node's order: it numbers the signed ones, and notes what is irregular. */
export class OperationSequence {
    /** Of the latest signed operation. The node reports 0 throughout, so it is counted here. */
    opInTrx = 0;
    /** The transactions are not numbered 0, 1, 2 and so on, so the node may have left one out. */
    skipsTransaction = false;
    /** The virtual operations' numbers do not rise, so the node may have repeated some. */
    repeatsNumber = false;
    transaction = -1;
    virtualOp = 0;
    reset() {
        this.skipsTransaction = false;
        this.repeatsNumber = false;
        this.transaction = -1;
        this.virtualOp = 0;
    }
    /** Returns whether the operation is a signed one. */
    next(trxInBlock, virtualOp) {
        if (!isSigned({ trx_in_block: trxInBlock, virtual_op: virtualOp })) {
            if (virtualOp <= this.virtualOp)
                this.repeatsNumber = true;
            this.virtualOp = virtualOp;
            return false;
        }
        if (trxInBlock === this.transaction) {
            this.opInTrx++;
            return true;
        }
        if (trxInBlock !== this.transaction + 1)
            this.skipsTransaction = true;
        this.transaction = trxInBlock;
        this.opInTrx = 0;
        return true;
    }
}
