import { HistoryChangedError, type HistoryVerifier, ProofError } from "../client/index.ts";
import type { Checkpoint } from "../proofs/checkpoint.ts";
import { readableTime } from "./clock.ts";
import { button, byId, element, errorLine, fill, note, retryButton } from "./dom.ts";
import { mark, type Verdict } from "./marks.ts";
import type { Listing } from "./paged-list.ts";
import { type Proved, ProvedHistory, placeOf } from "./proved-history.ts";
import { readSealedHeight, readSigner, rememberCheckpoint, verifierFor, WrongKeyError } from "./signer.ts";
import { grouped } from "./wording.ts";

/** What a row says about a signed event. */
export interface Claim {
  account: string;
  block_num: number;
  block_seq: number | null;
  timestamp: string;
  /** The account whose history has the event. Undefined for a row that no event stands behind. */
  holder: string | undefined;
  /** Undefined if the row contradicts the event. Otherwise, what the row says that the event does not. */
  compare(proved: Proved): string[] | undefined;
}

export interface MarkedRow {
  claim: Claim;
  badge: HTMLElement;
  /** Where the row explains its mark. */
  reason: HTMLElement;
  verdict?: Verdict;
}

/** Whether a signed event must have a row. `newest` is the block of the first row. */
export type IsDue = (proved: Proved, newest: number) => boolean;

const keyOf = (claim: Omit<Claim, "holder" | "compare">): string => `${claim.account} ${placeOf(claim)}`;

/** Checks a list's rows against the signed history. It marks each, and sums up in its panel. */
export class Verification {
  private readonly rows: MarkedRow[] = [];
  private readonly histories = new Map<string, ProvedHistory>();
  /** An event stands behind only one row of an account. */
  private readonly firstRows = new Map<string, MarkedRow>();
  private trust: { signer: string; verifier: HistoryVerifier } | undefined;
  private signer = "";
  private height = 0;
  private isComplete = false;
  private queue = Promise.resolve();

  constructor(
    private readonly listing: Listing,
    private readonly isDue: IsDue,
    private readonly superseded: AbortSignal,
    /** Whether a block's rows are in the order of its events, as a ledger's need not be. */
    private readonly keepsEventOrder = false,
  ) {
    addEventListener("status", () => this.enqueue(() => this.renew()), { signal: superseded });
  }

  /** Call with each page of rows in turn. */
  add(rows: readonly MarkedRow[], isLastPage: boolean): void {
    for (const row of rows) mark(row.badge, "checking");
    this.enqueue(() => {
      this.rows.push(...rows);
      for (const row of rows) if (!this.firstRows.has(keyOf(row.claim))) this.firstRows.set(keyOf(row.claim), row);
      this.isComplete = isLastPage;
      return this.check();
    });
  }

  private enqueue(work: () => Promise<void>): void {
    this.queue = this.queue
      .then(() => (this.superseded.aborted ? undefined : work()))
      .catch((error) => this.fail(error));
  }

  /** A newer checkpoint may cover the rows that the last one did not. */
  private async renew(): Promise<void> {
    if (!this.rows.some(({ verdict }) => verdict === "new" || (verdict === "unproved" && !this.signer))) return;
    if ((await readSealedHeight().catch(() => 0)) <= this.height) return;
    this.histories.clear();
    await this.check();
  }

  private async check(): Promise<void> {
    if (!this.trust) {
      this.show(note("Checking…"));
      this.signer = (await readSigner(this.listing.key)) ?? "";
      if (!this.signer) {
        for (const row of this.rows) settle(row, "unproved");
        return this.show(note("This server has signed no history, so these rows are not proved."));
      }
      this.trust = { signer: this.signer, verifier: verifierFor(this.signer, this.superseded) };
    }
    const { checkpoint, stale } = (await this.historyOf(this.listing.query.accounts[0] as string)).account;
    this.height = checkpoint.height;
    for (const row of this.rows)
      if (!row.verdict || row.verdict === "new" || row.verdict === "unproved")
        settle(row, ...(await this.judge(row, checkpoint)));
    this.sumUp(checkpoint, stale, await this.countMissing());
  }

  private async judge(row: MarkedRow, { height, time }: Checkpoint): Promise<[Verdict, string?]> {
    const { claim } = row;
    if (!this.listing.query.accounts.includes(claim.account)) return ["failed", "It is another account's."];
    const isNew = claim.block_num > height;
    if (isNew ? claim.timestamp < time : claim.timestamp > time)
      return ["failed", "Its time and its block lie on different sides of the checkpoint."];
    if (!claim.holder) return ["eventless"];
    if (isNew) return ["new"];
    const history = await this.historyOf(claim.holder);
    const place = placeOf(claim);
    await history.readUntil(
      ({ block_num }) => history.events.has(place) || block_num < claim.block_num,
      () => this.showProgress(history),
    );
    const proved = history.events.get(place);
    if (!proved || this.firstRows.get(keyOf(claim)) !== row) return ["failed", "No signed event stands behind it."];
    const unsigned = claim.compare(proved);
    if (!unsigned) return ["failed", "It differs from the signed event."];
    return unsigned.length > 0 ? ["partly", `Not signed: ${unsigned.join("; ")}.`] : ["verified"];
  }

  /** Signed events that lie among the rows, or in the whole period once all are shown, and have no row. */
  private async countMissing(): Promise<number> {
    const { accounts, from } = this.listing.query;
    const newest = this.rows[0]?.claim.block_num ?? 0;
    const last = this.isComplete ? undefined : this.rows.at(-1)?.claim;
    const isPastLast = (block: number, seq: number): boolean =>
      last !== undefined &&
      (block < last.block_num || (block === last.block_num && !(this.keepsEventOrder && seq > (last.block_seq ?? 0))));
    const isOlder = ({ block_num, block_seq, timestamp }: Proved["event"]): boolean =>
      isPastLast(block_num, block_seq) || timestamp < (from ?? "");
    let missing = 0;
    for (const name of accounts) {
      const history = await this.historyOf(name);
      await history.readUntil(isOlder, () => this.showProgress(history));
      for (const proved of history.events.values())
        if (!isOlder(proved.event) && !this.firstRows.has(keyOf(proved.event)) && this.isDue(proved, newest)) missing++;
    }
    return missing;
  }

  private async historyOf(name: string): Promise<ProvedHistory> {
    const known = this.histories.get(name);
    if (known) return known;
    const { signer, verifier } = this.trust as NonNullable<typeof this.trust>;
    const history = new ProvedHistory(await verifier.account(name));
    rememberCheckpoint(signer, verifier.lastSeen);
    this.histories.set(name, history);
    return history;
  }

  private showProgress({ events, account: { event_count: total } }: ProvedHistory): void {
    if (events.size < total)
      this.show(
        note(`Checking the rows: read ${grouped(events.size)} of at most ${grouped(total)} signed events…`),
        element("progress", { value: events.size, max: total, "aria-label": "Verification" }),
      );
  }

  private sumUp({ height, time }: Checkpoint, stale: boolean, missing: number): void {
    const count = (wanted: Verdict): number => this.rows.filter(({ verdict }) => verdict === wanted).length;
    const until = `block ${grouped(height)} (${readableTime(time)})`;
    const others = { partly: "In part", eventless: "No signed event", new: "Too new to verify" } as const;
    const summary = [
      count("verified") > 0
        ? `Verified up to ${until}: ${grouped(count("verified"))} of the ${grouped(this.rows.length)} shown.`
        : `The signed history ends at ${until}.`,
      ...Object.entries(others).flatMap(([verdict, label]) =>
        count(verdict as Verdict) > 0 ? `${label}: ${grouped(count(verdict as Verdict))}.` : [],
      ),
    ];
    const faults = [
      count("failed") > 0 && "at least one row below differs from the signed history",
      missing > 0 && "signed events are missing below",
    ].filter(Boolean);
    const { key } = this.listing;
    this.show(
      faults.length > 0 && errorLine(`Verification failed: ${faults.join(", and ")}.`),
      element(
        "details",
        { class: "note" },
        element(
          "summary",
          {},
          summary.join(" "),
          stale && element("span", { class: "warning" }, " The checkpoint is stale."),
        ),
        element(
          "p",
          {},
          "A mark covers what happened. It does not cover “Owned after”, the rate of Blurt Power or a price.",
        ),
        element(
          "p",
          {},
          `Signed by ${key ? "the key in this page's address" : "this server's own key"}: `,
          element("code", {}, this.signer),
        ),
        !key && element("p", {}, "Compare it with a key that you trust, or add &key=… to the address."),
      ),
    );
  }

  private fail(error: Error): void {
    if (this.superseded.aborted) return;
    const isFalse = error instanceof ProofError;
    // A history that threw cannot go on.
    this.histories.clear();
    this.trust = undefined;
    if (error instanceof WrongKeyError) this.signer = error.serverKey;
    for (const row of this.rows)
      if (!row.verdict || (isFalse && row.verdict === "unproved")) settle(row, isFalse ? "failed" : "unproved");
    const accept = (): void => {
      rememberCheckpoint(this.signer, undefined);
      byId<HTMLFormElement>("search").requestSubmit();
    };
    if (isFalse)
      this.show(
        errorLine(`Verification failed: ${error.message}.`),
        error instanceof HistoryChangedError && button("Accept the changed history", accept),
      );
    else
      this.show(
        note(`The rows could not be checked: ${error.message}.`),
        !(error instanceof WrongKeyError) && retryButton(() => this.enqueue(() => this.check())),
      );
  }

  private show(...parts: (HTMLElement | false)[]): void {
    if (!this.superseded.aborted) fill(byId("verification"), ...parts);
  }
}

function settle(row: MarkedRow, verdict: Verdict, reason = ""): void {
  row.verdict = verdict;
  mark(row.badge, verdict);
  row.badge.title = reason;
  fill(row.reason, reason);
}
