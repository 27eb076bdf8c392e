import { HistoryVerifier, ProofError, type VerifiedAccount, type WalletEvent } from "../client/index.ts";
import { isSelected } from "../client/source.ts";
import { encodeEvent, requirePlainFields } from "../proofs/encoding.ts";
import { indexerUrl, v2 } from "./indexer.ts";
import type { Query } from "./search.ts";

export class WrongKeyError extends Error {
  constructor(readonly serverKey: string) {
    super("wrong key");
  }
}

const storageKey = (signer: string): string => `checkpoint ${signer}`;

/** The signer's next checkpoint is accepted, whatever was seen before. */
export function forgetCheckpoint(signer: string): void {
  localStorage.removeItem(storageKey(signer));
}

/** The key that the server signs with; undefined while nothing is sealed. */
export async function readSigner(trusted: string): Promise<string | undefined> {
  const { height } = await v2.get("merklized-state/height").catch((error) => {
    // Proofs are turned off.
    if (error.code === 404) return { height: 0 };
    throw error;
  });
  if (!height) return undefined;
  const { publicKey } = await v2.checkpoint();
  if (trusted && trusted.toLowerCase() !== publicKey) throw new WrongKeyError(publicKey);
  return publicKey;
}

/** An account's signed events, read back only as far as the rows of a search need. */
export class ProvedHistory {
  private readonly pages: AsyncGenerator<WalletEvent[]>;
  /** Proved events that match the search, and have not been met in its rows yet. */
  private readonly expected: WalletEvent[] = [];
  private fetched = 0;

  private constructor(
    readonly account: VerifiedAccount,
    private readonly query: Query,
  ) {
    this.pages = account.provedPages();
  }

  static async open(signer: string, query: Query, superseded: AbortSignal): Promise<ProvedHistory> {
    const verifier = new HistoryVerifier({
      urls: [indexerUrl],
      trustedKeys: [signer],
      lastSeen: JSON.parse(localStorage.getItem(storageKey(signer)) ?? "null") ?? undefined,
      async fetch(url, init) {
        superseded.throwIfAborted();
        return fetch(url, init);
      },
    });
    const account = await verifier.account(query.account);
    localStorage.setItem(storageKey(signer), JSON.stringify(verifier.lastSeen));
    return new ProvedHistory(account, query);
  }

  /** Call with the sealed events of each page in turn. A difference throws a ProofError. */
  async require(events: readonly WalletEvent[], isLastPage: boolean, onProgress: (fetched: number) => void) {
    await this.fetchUntil(events.length + (isLastPage ? 1 : 0), onProgress);
    for (const event of events) {
      const proved = this.expected.shift();
      if (!proved || encodeEvent(proved) !== encodeEvent(requirePlainFields(event)))
        throw new ProofError("at least one row below differs from the signed history");
    }
    if (isLastPage && this.expected.length > 0) throw new ProofError("signed events are missing below");
  }

  /** An old period or a narrow filter lies far back in a long history, all of which has to be fetched to check it. */
  private async fetchUntil(wanted: number, onProgress: (fetched: number) => void): Promise<void> {
    const { types, from, to, counterparty, direction } = this.query;
    const matches = (event: WalletEvent): boolean =>
      isSelected(event, { types, direction, counterparty: counterparty ?? undefined }) && (!to || event.timestamp < to);
    while (this.expected.length < wanted && types.length > 0) {
      onProgress(this.fetched);
      const { done, value } = await this.pages.next();
      if (done) break;
      this.fetched += value.length;
      const recent = value.filter(({ timestamp }) => timestamp >= (from ?? ""));
      this.expected.push(...recent.filter(matches));
      if (recent.length < value.length) await this.pages.return(undefined);
    }
  }
}
