import type { VerifiedAccount, WalletEvent } from "../client/index.ts";

export interface Proved {
  event: WalletEvent;
  /** The latest that its block can be: the time of the account's next event, or of the checkpoint. */
  notAfter: string;
}

export function placeOf({ block_num, block_seq }: { block_num: number; block_seq: number | null }): string {
  return `${block_num} ${block_seq}`;
}

/** An account's signed events, read back only as far as is asked. */
export class ProvedHistory {
  /** By `placeOf`, newest first. */
  readonly events = new Map<string, Proved>();
  private readonly pages: AsyncGenerator<WalletEvent[]>;
  private oldest: Proved | undefined;

  constructor(readonly account: VerifiedAccount) {
    this.pages = account.provedPages();
  }

  /** The chain of hashes is checked from its signed end, so an old event takes all the newer ones. */
  async readUntil(isFarEnough: (oldest: WalletEvent) => boolean, onProgress: () => void): Promise<void> {
    while (!this.oldest || !isFarEnough(this.oldest.event)) {
      onProgress();
      const { done, value } = await this.pages.next();
      if (done) return;
      for (const event of value) {
        const later = this.oldest;
        const notAfter = later?.event.block_num === event.block_num ? later.notAfter : later?.event.timestamp;
        this.oldest = { event, notAfter: notAfter ?? this.account.checkpoint.time };
        this.events.set(placeOf(event), this.oldest);
      }
    }
  }
}
