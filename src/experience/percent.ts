/** A share in words, to one decimal. Neither a few failures nor a few successes round away. */
export function percent(share: number): string {
  const rounded = Math.round(share * 1000) / 10;
  return `${share > 0 && share < 1 ? Math.min(Math.max(rounded, 0.1), 99.9) : rounded}%`;
}
