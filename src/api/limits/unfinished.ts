import { RequestError } from "../../contract/errors.ts";

/** Of 64 KiB each, at most. */
export const MAX_UNFINISHED = 512;

type Refuse = (error: RequestError) => void;

/**
 * One thread's requests that have begun to arrive and not ended, which no other limit sees. When there is no room, the
 * client that holds the most gives way: a fixed share for each would let a few clients keep everyone else out.
 */
export class UnfinishedRequests {
  private readonly byClient = new Map<string, Set<Refuse>>();
  private count = 0;

  constructor(private readonly max = MAX_UNFINISHED) {}

  /** Throws if there is no room. `refuse` is called if the request loses its place later. Returns how to give it back. */
  begin(client: string, refuse: Refuse): () => void {
    if (this.count >= this.max) this.makeRoomFor(client);
    this.byClient.getOrInsertComputed(client, () => new Set()).add(refuse);
    this.count++;
    return () => this.remove(client, refuse);
  }

  private makeRoomFor(newcomer: string): void {
    let [greediest, most] = [newcomer, this.byClient.get(newcomer)?.size ?? 0];
    // Of equals, the one that has been here longest.
    for (const [client, { size }] of this.byClient) if (size > most) [greediest, most] = [client, size];
    const error = new RequestError("busy", "server busy");
    const [oldest] = this.byClient.get(greediest) ?? [];
    if (greediest === newcomer || !oldest) throw error;
    this.remove(greediest, oldest);
    oldest(error);
  }

  private remove(client: string, refuse: Refuse): void {
    const own = this.byClient.get(client);
    if (!own?.delete(refuse)) return;
    this.count--;
    if (own.size === 0) this.byClient.delete(client);
  }
}
