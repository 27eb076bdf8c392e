import { Operator } from "../../client/operator.ts";
import { MANIFEST, type Series } from "../../proofs/archive.ts";
import type { SignedCheckpoint } from "../../proofs/checkpoint.ts";
import { ProofError, unpackPath } from "../../proofs/hash.ts";
import { MAX_UNPACKED_BYTES, type Parcel, reading, type Source, unpack } from "./source.ts";

const ROUTES = { events: "catchup/segments", facts: "catchup/facts" };
// Mainnet's genesis takes 26, and a peer that trickles lines must come to an end.
const MAX_GENESIS_PAGES = 1000;

export class PeerSource extends Operator implements Source {
  readonly isArchive = false;

  /** It was taken for a peer only because it has no manifest. */
  override checkpoint(height?: number): Promise<SignedCheckpoint> {
    return super.checkpoint(height).catch((error) => {
      if (error.code === 404 && height === undefined) error.message += `, and it has no archive's ${MANIFEST}`;
      throw error;
    });
  }

  async count(): Promise<number> {
    return Number.POSITIVE_INFINITY;
  }

  async parcel(series: Series, from: number, end: number, { height }: { height: number }): Promise<Parcel> {
    const { data = "", paths = [] } = await this.get<{ data?: string; paths?: string[] }>(ROUTES[series], {
      from,
      limit: end - from,
      height,
    });
    const gzip = await reading("segments", undefined, async () => Buffer.from(data, "base64"));
    return { gzip, first: from, pathOf: (segment) => unpackPath(paths[segment - from]) };
  }

  async genesis(): Promise<{ text: Buffer }> {
    const pages: Buffer[] = [];
    for (let [after, bytes] = ["", 0]; bytes <= MAX_UNPACKED_BYTES && pages.length < MAX_GENESIS_PAGES; ) {
      const { data = "", lastAccount } = await this.get<{ data?: string; lastAccount?: string }>("catchup/genesis", {
        after,
      });
      if (!lastAccount) return { text: Buffer.concat(pages) };
      const page = await reading("genesis", undefined, async () => unpack(Buffer.from(data, "base64")));
      pages.push(page);
      [after, bytes] = [lastAccount, bytes + page.length];
    }
    throw new ProofError("its genesis is too large");
  }
}
