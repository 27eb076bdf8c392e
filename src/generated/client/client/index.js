export { changeOf } from "../events/effects.js";
export { OP_TYPES } from "../events/operations.js";
export { ProofError } from "../proofs/hash.js";
export { WalletHistoryClient } from "./client.js";
export { WalletHistoryError } from "./rpc.js";
export { HistoryChangedError, HistoryVerifier } from "./verifier.js";
