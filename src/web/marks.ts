import { fill } from "./dom.ts";

const LABELS = {
  checking: "checking…",
  verified: "✓ verified",
  partly: "verified in part",
  new: "too new to verify",
  eventless: "no signed event",
  unproved: "not proved",
  failed: "✗ check failed",
  proved: "✓ proved",
};
export type Verdict = keyof typeof LABELS;

export function mark(badge: HTMLElement, verdict: Verdict): void {
  badge.className = `badge mark ${verdict}`;
  fill(badge, LABELS[verdict]);
}
