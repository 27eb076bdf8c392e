// Ties the form to the URL, and the URL to the results.
import { button, byId, element, fill } from "./dom.ts";
import { watchServer } from "./freshness.ts";
import { usualPeriods } from "./period.ts";
import { showExports, showResults } from "./results.ts";
import { BAD_DATE, countFilters, FILTERS, readSearch, type Search, searchInUrl, toUrl } from "./search.ts";

// As in style.css.
const PHONE = matchMedia("(max-width: 46rem)");

const form = byId<HTMLFormElement>("search");
const field = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;
const inForm = (): Search => readSearch(new FormData(form));
// A date field with no year, or with a day that does not exist, has the same value as an empty one.
const hasBadDate = (): boolean => ["from", "to"].some((name) => field(name).validity.badInput);
const followForm = (): void => showExports(inForm(), hasBadDate() ? BAD_DATE : undefined);
let lastStepWasList = false;

function fillIn(values: Partial<Search>): void {
  for (const [name, value] of Object.entries(values)) field(name).value = value;
}

function show(anew: boolean): void {
  const search = searchInUrl();
  const filters = countFilters(search);
  const implied = FILTERS[search.type]?.direction;
  fillIn({ ...search, direction: implied ?? search.direction });
  field("direction").disabled = Boolean(implied);
  fill(byId("filters-count"), filters > 0 && `${filters} set`);
  document.title = `${search.account && `${search.account} · `}Blurt wallet history`;
  showResults(search, anew, followForm);
}

/** Arrow keys change a list at each press, and a run of such changes is one step back. */
function submit(byList: boolean): void {
  if (hasBadDate()) {
    byId<HTMLDetailsElement>("filters").open = true;
    followForm();
    return;
  }
  const url = toUrl(inForm());
  if (url !== location.search) history[byList && lastStepWasList ? "replaceState" : "pushState"](null, "", url);
  lastStepWasList = byList;
  if (!byList && PHONE.matches) foldFilters();
  show(!byList);
}

function foldFilters(): void {
  const filters = byId<HTMLDetailsElement>("filters");
  if (filters.contains(document.activeElement)) filters.querySelector("summary")?.focus();
  filters.open = false;
}

/** Another look at the same search is no step back, and leaves the form as it was typed. */
function adjust(change: Partial<Search>): void {
  fillIn(change);
  history.replaceState(null, "", toUrl({ ...searchInUrl(), ...change }));
  showResults(searchInUrl(), false, followForm);
}

/** On a phone, all but the holdings and the rows is folded away, so that both are in view. */
function fold(): void {
  for (const part of document.querySelectorAll<HTMLDetailsElement>(".fold")) part.open = !PHONE.matches;
}

fill(field("type"), ...Object.entries(FILTERS).map(([value, { label }]) => element("option", { value }, label)));
for (const [label, dates] of Object.entries(usualPeriods(new Date()))) {
  const choose = (): void => {
    fillIn(dates);
    submit(false);
  };
  byId("periods").append(button(label, choose));
}
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(false);
});
for (const name of ["input", "focusout"]) addEventListener(name, followForm);
// Wiping out a bad date changes no value, so it is no input.
addEventListener("keyup", () => hasBadDate() || followForm());
for (const name of ["type", "direction"]) field(name).addEventListener("change", () => submit(true));
field("interval").addEventListener("change", () => adjust({ interval: field("interval").value }));
byId("ledger-tab").addEventListener("click", () => adjust({ view: "" }));
byId("history-tab").addEventListener("click", () => adjust({ view: "history" }));
addEventListener("popstate", () => {
  lastStepWasList = false;
  show(false);
});
addEventListener("retry", () => show(true));
addEventListener("trouble", watchServer);
PHONE.addEventListener("change", fold);
fold();
show(true);
