// Ties the form to the address, and the address to the results. Whatever acts applies the whole form.
import { shownZone } from "./clock.ts";
import { button, byId } from "./dom.ts";
import { fillForm, form, hasBadDate, readForm, setUpForm } from "./form.ts";
import { watchServer } from "./freshness.ts";
import { usualPeriods } from "./period.ts";
import { returnTo, savedPlace, savePlace } from "./place.ts";
import { reloadResults, showDraft, showResults } from "./results.ts";
import { following, searchInUrl, toUrl } from "./search.ts";

// As in style.css.
const PHONE = matchMedia("(max-width: 46rem)");

/** The list or date that made the last step. Keys change it at each press, and a run of those is one step back. */
let stepper: string | undefined;
let loading: Promise<void> | undefined;

function followForm(): void {
  showDraft(toUrl(readForm()) !== toUrl(searchInUrl()), hasBadDate());
}

/** Shows what the address says. */
async function show(place = savedPlace()): Promise<void> {
  const search = searchInUrl();
  fillForm(search);
  followForm();
  document.title = `${search.account && `${search.account} · `}Blurt wallet history`;
  const shown = showResults(search, place?.rows);
  loading = shown;
  await shown;
  if (loading !== shown) return;
  loading = undefined;
  if (place) returnTo(place);
}

/** Whether the form said anything new. */
function apply(by?: string): boolean {
  const before = searchInUrl();
  const search = following(before, readForm());
  if (hasBadDate() || toUrl(search) === toUrl(before)) {
    followForm();
    return false;
  }
  const isOtherLook = toUrl({ ...search, interval: before.interval }) === toUrl(before);
  if (!loading) savePlace();
  history[isOtherLook || (by && by === stepper) ? "replaceState" : "pushState"](null, "", toUrl(search));
  if (!isOtherLook) stepper = by;
  void show();
  return true;
}

function submit(): void {
  const filters = byId<HTMLDetailsElement>("filters");
  if (hasBadDate()) filters.open = true;
  else if (PHONE.matches) {
    if (filters.contains(document.activeElement)) filters.querySelector("summary")?.focus();
    filters.open = false;
  }
  if (apply() || loading || hasBadDate()) return;
  history.replaceState(null, "");
  reloadResults();
  void show();
}

/** On a phone, all but the holdings and the rows is folded away, so that both are in view. */
function fold(): void {
  for (const part of document.querySelectorAll<HTMLDetailsElement>(".fold")) part.open = !PHONE.matches;
}

setUpForm();
for (const [label, datesAt] of Object.entries(usualPeriods)) {
  const choose = (): void => {
    fillForm({ ...readForm(), ...datesAt(Date.now() / 1000, shownZone()) }, true);
    submit();
  };
  byId("periods").append(button(label, choose));
}
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
addEventListener("change", ({ target }) => {
  const { name, type, value } = target as HTMLInputElement;
  // A date changes at every digit of its year.
  if (type !== "date" || /^[1-9]/.test(value)) apply(type === "text" ? undefined : name);
});
addEventListener("focusout", ({ target }) => (target as HTMLInputElement).type === "date" && apply());
addEventListener("input", followForm);
// Wiping out a bad date changes no value, so it is no input.
addEventListener("keyup", () => hasBadDate() || followForm());
for (const link of document.querySelectorAll<HTMLAnchorElement>(".skip"))
  link.addEventListener("click", (event) => {
    // A fragment in the address would be a step back.
    event.preventDefault();
    const target = byId(link.hash.slice(1));
    (target.querySelector<HTMLElement>(":scope > button") ?? target).focus();
  });
// Leaving a field applies it, which could move these buttons from under the pointer before their click.
byId("actions").addEventListener("mousedown", (event) => event.preventDefault());
byId("export").addEventListener("click", () => apply(), { capture: true });
history.scrollRestoration = "manual";
for (const name of ["click", "scrollend"]) addEventListener(name, () => loading || savePlace(), { capture: true });
addEventListener("popstate", () => {
  stepper = undefined;
  fillForm(searchInUrl(), true);
  void show();
});
addEventListener("trouble", watchServer);
PHONE.addEventListener("change", fold);
fold();
void show();
