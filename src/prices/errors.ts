/** A fault of the file, in words for the person who saved it. */
export class PriceFileError extends Error {}

export interface Cell {
  line: number;
  text: string;
}

export function faultIn({ line, text }: Cell, problem: string): PriceFileError {
  return new PriceFileError(`line ${line}: ${JSON.stringify(text.slice(0, 60))} ${problem}`);
}
