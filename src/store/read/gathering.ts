/** With fewer to a group than there are requests, the database works on one group while this thread works on another. */
const MOST = 8;

interface Group {
  questions: unknown[];
  answers: Promise<unknown[]>;
  send(): void;
}

/** Puts like questions that arrive in one turn of the event loop together, since starting a statement costs more than a page. */
export class Gathering {
  private readonly open = new Map<string, Group>();

  /** Questions with one key must be able to share the first one's `read`, which answers them in order. */
  async ask<Question, Answer>(
    key: string,
    question: Question,
    read: (questions: Question[]) => Promise<Answer[]>,
  ): Promise<Answer> {
    const group = this.open.getOrInsertComputed(key, () => {
      const [questions, { promise, resolve }] = [[] as Question[], Promise.withResolvers<void>()];
      const send = (): void => {
        if (this.open.get(key)?.questions === questions) this.open.delete(key);
        resolve();
      };
      setImmediate(send);
      return { questions, answers: promise.then(() => read(questions)), send };
    });
    const place = group.questions.push(question) - 1;
    if (place + 1 === MOST) group.send();
    return (await group.answers)[place] as Answer;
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
