interface Sizes {
  /** With fewer to a group than there are requests, the database works on one group while this thread works on another. */
  most: number;
  /** While so many groups of a key are being read, the next one waits to fill up, though not for long. */
  busy: number;
}

/** A snapshot costs more to start than a statement, so it is worth a fuller group. */
export const FOR_STATEMENTS: Sizes = { most: 6, busy: 2 };
export const FOR_SNAPSHOTS: Sizes = { most: 8, busy: 1 };
const LONGEST_WAIT_MS = 10;

interface Group {
  questions: unknown[];
  answers: Promise<unknown[]>;
  send(): void;
}

/** Puts like questions that arrive at about the same time together, since starting a statement costs more than a page. */
export class Gathering {
  private readonly open = new Map<string, Group>();
  private readonly running = new Map<string, number>();

  constructor(private readonly sizes: Sizes) {}

  /** Questions with one key must be able to share the first one's `read`, which answers them in order. */
  async ask<Question, Answer>(
    key: string,
    question: Question,
    read: (questions: Question[]) => Promise<Answer[]>,
  ): Promise<Answer> {
    const group = this.open.getOrInsertComputed(key, () => this.begin(key, read));
    const place = group.questions.push(question) - 1;
    if (place + 1 === this.sizes.most) group.send();
    return (await group.answers)[place] as Answer;
  }

  private begin<Question>(key: string, read: (questions: Question[]) => Promise<unknown[]>): Group {
    const [questions, { promise, resolve }] = [[] as Question[], Promise.withResolvers<void>()];
    let overdue: Timer | undefined;
    const send = (): void => {
      clearTimeout(overdue);
      if (this.open.get(key)?.questions !== questions) return;
      this.open.delete(key);
      this.count(key, 1);
      resolve();
    };
    setImmediate(() => {
      if ((this.running.get(key) ?? 0) < this.sizes.busy) send();
      else if (this.open.get(key)?.questions === questions) overdue = setTimeout(send, LONGEST_WAIT_MS);
    });
    const answers = promise
      .then(() => read(questions))
      .finally(() => this.count(key, -1) < this.sizes.busy && this.open.get(key)?.send());
    return { questions, answers, send };
  }

  private count(key: string, change: number): number {
    const running = (this.running.get(key) ?? 0) + change;
    if (running > 0) this.running.set(key, running);
    else this.running.delete(key);
    return running;
  }
}

/** Reads a list, in one go with the others' lists if there is a gathering. `read` gives one answer for each item. */
export function readList<Item, Answer>(
  gathering: Gathering | undefined,
  key: string,
  items: readonly Item[],
  read: (items: readonly Item[]) => Promise<Answer[]>,
): Promise<Answer[]> {
  if (!gathering) return read(items);
  return gathering.ask(key, items, async (lists) => {
    const answers = await read(lists.flat());
    return lists.map(({ length }) => answers.splice(0, length));
  });
}
