/** For the demo: a wave between 0.002 and 0.01, the same in every run. */
export function madeUpPrice(day: number): string {
  return (0.006 + 0.003 * Math.sin(day / 60) + 0.001 * Math.sin(day / 7)).toFixed(6);
}
