import type { Trust } from "../../client/agreement.ts";
import type { Settings } from "../../config/schema.ts";
import { FatalError } from "../../runtime/errors.ts";

export function requireTrust({
  PROOF_TRUSTED_KEYS: trustedKeys,
  PROOF_THRESHOLD: threshold,
  PROOF_CHAIN_ID: chainId,
}: Settings): Trust {
  if (!trustedKeys)
    throw new FatalError("PROOF_TRUSTED_KEYS is not set: give it the publicKey of each operator that you trust");
  if (threshold > trustedKeys.length)
    throw new FatalError(`PROOF_THRESHOLD is ${threshold}, but PROOF_TRUSTED_KEYS has only ${trustedKeys.length}`);
  return { trustedKeys, threshold, chainId };
}
