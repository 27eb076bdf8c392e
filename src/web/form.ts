// The form's fields. Most stand outside the form element, and name it.
import { byId, element, fill } from "./dom.ts";
import { countFilters, FILTERS, RANKING_LABELS, readSearch, type Search } from "./search.ts";

const DATES = ["from", "to"] as const;

export const form = byId<HTMLFormElement>("search");
const field = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;
const option = (value: string, label = value): HTMLElement => element("option", { value }, label);

export function setUpForm(): void {
  fill(field("type"), ...Object.entries(FILTERS).map(([value, { label }]) => option(value, label)));
  fill(field("by"), ...Object.entries(RANKING_LABELS).map(([value, label]) => option(value, label)));
  fill(byId("zones"), ...["UTC", ...Intl.supportedValuesOf("timeZone")].map((name) => option(name)));
}

export function readForm(): Search {
  return readSearch(new FormData(form));
}

/** A date field with no year, or with a day that does not exist, has the same value as an empty one. */
export function hasBadDate(): boolean {
  return DATES.some((name) => field(name).validity.badInput);
}

export function offerCurrency(code: string): void {
  const list = field("currency");
  if (![...list.querySelectorAll("option")].some(({ value }) => value === code)) list.append(option(code));
}

/** A field that already has its value is left alone, for the sake of its caret, unless `wipes` is given. */
export function fillForm(search: Search, wipes = false): void {
  const implied = FILTERS[search.type]?.direction;
  offerCurrency(search.currency);
  for (const [name, value] of Object.entries({ ...search, direction: implied ?? search.direction }))
    if (wipes || field(name).value !== value) setValue(field(name), value);
  field("direction").disabled = Boolean(implied);
  const filters = countFilters(search);
  fill(byId("filters-count"), filters > 0 && `${filters} set`);
}

function setValue(input: HTMLInputElement, value: string): void {
  const isDate = DATES.some((name) => name === input.name);
  if (isDate) input.type = "date";
  input.value = value;
  // An address may hold a time of day, or no date at all, which a date field would drop.
  if (isDate && input.value !== value) Object.assign(input, { type: "text", value });
}
