type Child = Node | string | null | undefined | false;

/** The only way that this page makes content: a string becomes a text node, never markup. */
export function element(
  tag: string,
  attributes: Record<string, string | number> = {},
  ...children: Child[]
): HTMLElement {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children.filter((child): child is Node | string => Boolean(child)));
  return made;
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

export function note(text: string): HTMLElement {
  return element("p", { class: "note" }, text);
}

export function card(label: string, ...figures: (string | false)[]): HTMLElement {
  return element("div", {}, element("dt", {}, label), ...figures.map((figure) => figure && element("dd", {}, figure)));
}

export function table(head: string[], rows: string[][]): HTMLElement {
  const row = (tag: string, cells: string[]): HTMLElement =>
    element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));
  return element("table", {}, row("th", head), ...rows.map((cells) => row("td", cells)));
}

/** One press loads every part of the page again. */
export function retryButton(): HTMLElement {
  return button("Try again", () => dispatchEvent(new Event("retry")));
}

export function button(label: string, onClick: () => void): HTMLElement {
  const made = element("button", { type: "button" }, label);
  made.addEventListener("click", onClick);
  return made;
}

export function isIncomplete(error: unknown): boolean {
  return (error as Error).message.includes("history incomplete");
}

/** A mistake in the search is the user's to mend; anything else may pass. */
export function problem(error: unknown): HTMLElement[] {
  const { code, message } = error as { code?: number; message: string };
  const say = (text: string): HTMLElement => element("p", { class: "error", role: "alert" }, text);
  if (isIncomplete(error))
    return [say("The index does not cover all of these dates. Choose dates within it."), retryButton()];
  if (code === -32602) return [say(`${message.charAt(0).toUpperCase()}${message.slice(1)}.`)];
  return [say(`The indexer could not answer: ${message}.`), retryButton()];
}
