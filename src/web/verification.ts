import {
  HistoryChangedError,
  HistoryVerifier,
  type Params,
  ProofError,
  type VerifiedAccount,
  type WalletEvent,
} from "../client/index.ts";
import { encodeEvent, requirePlainFields } from "../proofs/encoding.ts";
import { button, byId, element, note, retryButton } from "./dom.ts";
import { patientFetch } from "./patient-fetch.ts";
import { quantity, readableTime } from "./wording.ts";

export type Verdict = "verified" | "new" | "unverified" | "failed";

/** Checks the rows that the page shows against the proved history, and says so in its panel. */
export class Verification {
  private readonly account: Promise<VerifiedAccount | undefined>;
  private pages: AsyncGenerator<WalletEvent[]> | undefined;
  /** Proved events that match the search, and have not been met in its rows yet. */
  private readonly expected: WalletEvent[] = [];
  private failed = false;
  private forgetCheckpoint: (() => void) | undefined;

  /** `key` is the signer to trust. Without one, the server is taken at its word about that. */
  constructor(
    private readonly url: string,
    private readonly key: string,
    private readonly params: Params,
    private readonly superseded: AbortSignal,
  ) {
    this.show(note("Checking…"));
    this.account = this.open().catch((error) => void this.fail(error));
  }

  /** Call with each page of rows in turn. */
  async check(events: readonly WalletEvent[], isLastPage: boolean): Promise<Verdict[]> {
    const verdicts = events.map((): Verdict => "unverified");
    const account = await this.account;
    if (!account || this.failed) return verdicts;
    for (const [at, event] of events.entries()) if (event.block_num > account.checkpoint.height) verdicts[at] = "new";
    this.pages ??= account.provedPages();
    try {
      const sealed = events.filter((event) => event.block_num <= account.checkpoint.height);
      await this.fetchProved(this.pages, sealed.length + (isLastPage ? 1 : 0));
      for (const event of sealed) {
        const proved = this.expected.shift();
        if (!proved || encodeEvent(proved) !== encodeEvent(requirePlainFields(event)))
          throw new ProofError("the rows below are not those that were signed");
        verdicts[events.indexOf(event)] = "verified";
      }
      if (isLastPage && this.expected.length > 0) throw new ProofError("signed events are missing below");
      return verdicts;
    } catch (error) {
      this.fail(error);
      return verdicts.fill(error instanceof ProofError ? "failed" : "unverified");
    }
  }

  /** A narrow filter can lie far back in a long history, all of which has to be fetched to check it. */
  private async fetchProved(pages: AsyncGenerator<WalletEvent[]>, wanted: number): Promise<void> {
    const { op_types, from, to, counterparty } = this.params;
    const [since, until] = [from ? Date.parse(from) : 0, to ? Date.parse(to) : Number.POSITIVE_INFINITY];
    const matches = (event: WalletEvent): unknown =>
      op_types?.includes(event.op_type) &&
      Date.parse(event.timestamp) < until &&
      (!counterparty || event.counterparty === counterparty);
    const progress = note("");
    if (!this.superseded.aborted) byId("verification").append(progress);
    while (this.expected.length < wanted) {
      this.superseded.throwIfAborted();
      const { done, value } = await pages.next();
      if (done) break;
      const recent = value.filter(({ timestamp }) => Date.parse(timestamp) >= since);
      this.expected.push(...recent.filter(matches));
      const oldest = value.at(-1);
      if (oldest) progress.textContent = `Checking the rows: back to ${readableTime(oldest.timestamp)} so far…`;
      if (recent.length < value.length) await pages.return(undefined);
    }
    progress.remove();
  }

  private async open(): Promise<VerifiedAccount | undefined> {
    const { height } = await (await patientFetch("v2/merklized-state/height")).json();
    if (!height) return void this.show(note("Nothing is sealed yet, so nothing here is verified."));
    const key: string = this.key || (await (await patientFetch("v2/state-signature/block")).json()).publicKey;
    const remembered = `checkpoint ${key}`;
    const verifier = new HistoryVerifier({
      urls: [this.url],
      trustedKeys: [key],
      lastSeen: JSON.parse(localStorage.getItem(remembered) ?? "null") ?? undefined,
    });
    const account = await verifier.account(this.params.account).catch((error) => {
      if (error instanceof HistoryChangedError) this.forgetCheckpoint = () => localStorage.removeItem(remembered);
      throw error;
    });
    localStorage.setItem(remembered, JSON.stringify(verifier.lastSeen));
    const { checkpoint, totals, stale } = account;
    const vests = (type: keyof typeof totals): string => quantity(totals[type].vesting_amount, "VESTS");
    this.show(
      element(
        "p",
        {},
        `Verified up to block ${checkpoint.height.toLocaleString("en")} (${readableTime(checkpoint.time)}): lifetime author rewards of ${vests("author_reward")} and curation rewards of ${vests("curation_reward")}. Rows marked ✓ match that history.`,
      ),
      element(
        "p",
        { class: "note" },
        "Signed by ",
        element("code", {}, key),
        this.key
          ? ", the key in this page's address."
          : ", this server's own key. Compare it with one that you trust, or add &key=… to the address.",
      ),
      stale && element("p", { class: "warning" }, "The checkpoint is stale: newer events cannot be verified."),
    );
    return account;
  }

  private fail(error: unknown): void {
    this.failed = true;
    const { message } = error as Error;
    if (!(error instanceof ProofError)) {
      this.show(note(`Nothing here is verified: ${message}.`), retryButton());
      return;
    }
    const { forgetCheckpoint } = this;
    const accept = (): void => {
      forgetCheckpoint?.();
      location.reload();
    };
    this.show(
      element("p", { class: "error", role: "alert" }, `Verification failed: ${message}.`),
      forgetCheckpoint && button("Accept the changed history", accept),
    );
  }

  private show(...parts: (HTMLElement | false | undefined)[]): void {
    if (!this.superseded.aborted)
      byId("verification").replaceChildren(...parts.filter((part) => part instanceof HTMLElement));
  }
}
