const CODES = new Set(Intl.supportedValuesOf("currency"));
/** What is left of € or £ in a file that was saved in a Windows code page. */
const LOST_SIGN = /^\uFFFD+$/;

/** A test for the currency's code or sign: USD, $ or US$. Any other mark means that the file is not in it. */
export function signsOf(currency: string): (mark: string) => boolean {
  const sign = CODES.has(currency)
    ? new Intl.NumberFormat("en", { style: "currency", currency, currencyDisplay: "narrowSymbol" })
        .formatToParts(1)
        .find(({ type }) => type === "currency")?.value
    : currency;
  const country = currency.slice(0, 2);
  const marks = [currency, sign, `${country}${sign}`, `${sign}${country}`, `${currency[0]}${sign}`];
  const known = new Set(marks.map((mark) => mark?.toUpperCase()));
  return (mark) => known.has(mark.toUpperCase()) || LOST_SIGN.test(mark);
}

/** As in "Price (USD)". */
export function currenciesIn(heading: string): string[] {
  return heading.match(/(?<!\p{L})[A-Z]{3}(?!\p{L})/gu)?.filter((word) => CODES.has(word)) ?? [];
}
