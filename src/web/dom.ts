import { readableTime } from "./clock.ts";
import { urlOfAccount } from "./search.ts";

type Child = Node | string | null | undefined | false;

/** The only way that this page makes content: a string becomes a text node, never markup. */
export function element(
  tag: string,
  attributes: Record<string, string | number> = {},
  ...children: Child[]
): HTMLElement {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  fill(made, ...children);
  return made;
}

/** If what had the focus is replaced, the parent takes it. */
export function fill(parent: HTMLElement, ...children: Child[]): void {
  const hadFocus = parent.contains(document.activeElement);
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  if (hadFocus && !parent.contains(document.activeElement)) takeFocus(parent);
}

/** Shows or hides a part. If it had the focus, the page's main part takes it. */
export function reveal(id: string, isShown: boolean): void {
  if (!isShown && byId(id).contains(document.activeElement)) takeFocus(byId("main"));
  byId(id).hidden = !isShown;
}

function takeFocus(part: HTMLElement): void {
  if (!part.hasAttribute("tabindex")) part.tabIndex = -1;
  part.focus({ preventScroll: true });
  // It may be empty, and so not shown.
  if (document.activeElement !== part) byId("main").focus({ preventScroll: true });
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  return document.getElementById(id) as Found;
}

export function note(text: string): HTMLElement {
  return element("p", { class: "note" }, text);
}

export function errorLine(text: string): HTMLElement {
  return element("p", { class: "error", role: "alert" }, text);
}

export function figure(text: string, kind = ""): HTMLElement {
  return element("span", { class: `figure ${kind}` }, text);
}

export function estimateMark(isEstimated: boolean): HTMLElement | false {
  return isEstimated && element("span", { class: "badge estimated" }, "estimated");
}

/** One of the page's own sentences: each @name becomes a link, and each amount stays on one line. */
export function prose(sentence: string): (HTMLElement | string)[] {
  return sentence.split(/((?<!\S)@[a-z][a-z0-9.-]*[a-z0-9]|[\d,]+\.\d+ (?:BLURT|BP|VESTS))/).map((part, at) => {
    if (at % 2 === 0) return part;
    return part.startsWith("@") ? accountLink(part.slice(1)) : figure(part);
  });
}

function accountLink(account: string): HTMLElement {
  return element("a", { href: urlOfAccount(account), "data-account": account }, `@${account}`);
}

/** For the links that stay on the page while its address changes. */
export function updateAccountLinks(): void {
  for (const link of document.querySelectorAll<HTMLElement>("a[data-account]"))
    link.setAttribute("href", urlOfAccount(link.dataset.account as string));
}

/** A row's time, which opens its block and transaction id. */
export function origin(
  row: { timestamp: string; block_num: number; trx_id: string | null },
  ...more: Child[]
): HTMLElement {
  return element(
    "details",
    { class: "origin note" },
    element("summary", {}, element("time", { datetime: row.timestamp }, readableTime(row.timestamp))),
    element("p", {}, `Block ${row.block_num}`),
    row.trx_id && element("p", {}, "Transaction ", element("code", {}, row.trx_id)),
    ...more,
  );
}

export function table(head: string[], rows: string[][], foot?: string[]): HTMLElement {
  const row = ([first, ...rest]: string[], tag: string): HTMLElement =>
    element("tr", {}, element("th", {}, first), ...rest.map((cell) => element(tag, {}, cell)));
  return element(
    "table",
    {},
    element("thead", {}, row(head, "th")),
    element("tbody", {}, ...rows.map((cells) => row(cells, "td"))),
    foot && element("tfoot", {}, row(foot, "td")),
  );
}

export function button(label: string, onClick: () => void, kind = ""): HTMLElement {
  const made = element("button", { type: "button", class: kind }, label);
  made.addEventListener("click", onClick);
  return made;
}

const retries = new WeakMap<Element, () => unknown>();

/** Loads again what failed, and nothing else, so that the reader's place and typing are kept. */
export function retryAll(): void {
  for (const made of document.querySelectorAll(".retry")) {
    retries.get(made)?.();
    retries.delete(made);
  }
}

/** One press serves every part that has such a button. */
export function retryButton(again: () => unknown): HTMLElement {
  dispatchEvent(new Event("trouble"));
  const made = button("Try again", retryAll, "retry");
  retries.set(made, again);
  return made;
}

/** A mistake in the search is the user's to mend; anything else may pass. */
export function problem(error: unknown, again: () => unknown): HTMLElement[] {
  const { code, message } = error as { code?: number; message: string };
  if (code === -32602) return [errorLine(`${message.charAt(0).toUpperCase()}${message.slice(1)}.`)];
  return [errorLine(`The indexer could not answer: ${message}.`), retryButton(again)];
}
