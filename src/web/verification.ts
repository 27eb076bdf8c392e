import { HistoryChangedError, ProofError, type WalletEvent } from "../client/index.ts";
import { button, byId, element, errorLine, fill, note, retryButton } from "./dom.ts";
import { forgetCheckpoint, ProvedHistory, readSigner, WrongKeyError } from "./proved-history.ts";
import type { Query } from "./search.ts";
import { grouped, readableTime } from "./wording.ts";

const VERDICTS = {
  checking: "checking…",
  verified: "✓ verified",
  new: "too new to verify",
  unproved: "not proved",
  failed: "✗ check failed",
};
type Verdict = keyof typeof VERDICTS;
type Marks = Map<WalletEvent, HTMLElement>;

/** Checks the rows that the page shows against the proved history. It marks each, and sums up in its panel. */
export class Verification {
  private signer = "";
  /** Undefined from the moment that no more rows can be checked. */
  private proved: Promise<ProvedHistory | undefined>;
  private readonly counts = { verified: 0, new: 0 };
  private hasFailed = false;

  /** `key` is the signer to trust. Without one, the server is taken at its word about that. */
  constructor(
    private readonly key: string,
    query: Query,
    private readonly superseded: AbortSignal,
  ) {
    this.show(note("Checking…"));
    this.proved = this.open(query).catch((error) => void this.fail(error));
  }

  /** Call with each page of events in turn, and a place for the verdict of each that has a row. */
  check(events: readonly WalletEvent[], marks: Marks, isLastPage: boolean): void {
    mark(marks, () => "checking");
    this.proved = this.proved.then(async (proved) => {
      try {
        if (proved) return await this.compare(proved, events, marks, isLastPage);
        mark(marks, () => (this.hasFailed ? "failed" : "unproved"));
      } catch (error) {
        this.fail(error);
        mark(marks, () => (this.hasFailed ? "failed" : "unproved"));
      }
      return undefined;
    });
  }

  private async open(query: Query): Promise<ProvedHistory | undefined> {
    this.signer = (await readSigner(this.key)) ?? "";
    if (this.signer) return ProvedHistory.open(this.signer, query, this.superseded);
    return void this.show(note("This server has signed no history, so these rows are not proved."));
  }

  private async compare(proved: ProvedHistory, events: readonly WalletEvent[], marks: Marks, isLastPage: boolean) {
    const { checkpoint, event_count: total, stale } = proved.account;
    const isSealed = (event: WalletEvent): boolean => event.block_num <= checkpoint.height;
    await proved.require(events.filter(isSealed), isLastPage, (fetched) =>
      this.show(
        note(`Checking the rows: read ${grouped(fetched)} of at most ${grouped(total)} signed events…`),
        element("progress", { value: fetched, max: total, "aria-label": "Verification" }),
      ),
    );
    const verdictOf = (event: WalletEvent) => (isSealed(event) ? "verified" : "new");
    mark(marks, verdictOf);
    for (const event of marks.keys()) this.counts[verdictOf(event)]++;
    const { verified, new: recent } = this.counts;
    const until = `block ${grouped(checkpoint.height)} (${readableTime(checkpoint.time)})`;
    const tooNew = recent > 0 ? ` Too new to verify: ${grouped(recent)}.` : "";
    this.show(
      element(
        "p",
        {},
        verified > 0
          ? `Verified up to ${until}: ${grouped(verified)} of the ${grouped(verified + recent)} shown.${tooNew}`
          : `The signed history ends at ${until}.${tooNew}`,
      ),
      stale && element("p", { class: "warning" }, "The checkpoint is stale: newer events cannot be verified."),
      element(
        "details",
        { class: "note" },
        element(
          "summary",
          {},
          this.key ? "Signed by the key in this page's address" : "Signed by this server's own key",
        ),
        element("code", {}, this.signer),
        !this.key && element("p", {}, "Compare it with a key that you trust, or add &key=… to the address."),
      ),
    );
    return proved;
  }

  private fail(error: unknown): void {
    if (this.superseded.aborted) return;
    const { message } = error as Error;
    this.hasFailed = error instanceof ProofError;
    const accept = (): void => {
      forgetCheckpoint(this.signer);
      dispatchEvent(new Event("retry"));
    };
    if (error instanceof WrongKeyError)
      this.show(
        errorLine(
          "Verification failed: wrong key. This server's key is not the one in the address, so it is not trusted.",
        ),
        element("p", { class: "note" }, "The server signs with ", element("code", {}, error.serverKey)),
      );
    else if (this.hasFailed)
      this.show(
        errorLine(`Verification failed: ${message}.`),
        error instanceof HistoryChangedError && button("Accept the changed history", accept),
      );
    else this.show(note(`The rows could not be checked: ${message}.`), retryButton());
  }

  private show(...parts: (HTMLElement | false)[]): void {
    if (!this.superseded.aborted) fill(byId("verification"), ...parts);
  }
}

function mark(marks: Marks, verdictOf: (event: WalletEvent) => Verdict): void {
  for (const [event, place] of marks) {
    place.className = `badge ${verdictOf(event)}`;
    fill(place, VERDICTS[verdictOf(event)]);
  }
}
