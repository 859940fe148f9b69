// Holds the claim on the open letter, and so learns what other tabs and reviewers do with it.

import * as api from "../api.js";
import { reviewer } from "../reviewer.js";

/** @import { Draft } from "../record/draft.js" */
/** @import { Claim } from "../wire.js" */

/** A letter that nobody has touched for so long is left to lapse. */
const AWAY_MS = 10 * 60_000;
/** However long a claim lasts, another tab's edit or decision shows within this time. */
const LONGEST_PAUSE_MS = 5000;

/** @param {Claim | null} claim */
export const isForeign = (claim) => claim !== null && !claim.is_mine;

/** @param {Claim} claim */
export const holderOf = ({ who }) => who || "Another reviewer";

/**
 * @param {Draft} draft
 * @param {number} seconds How long a claim lasts.
 * @param {(claim: Claim | null, isDecided: boolean) => void} onNews
 * @param {AbortSignal} signal Ends it.
 */
export function holdClaim(draft, seconds, onNews, signal) {
  let touched = performance.now();
  const isAway = () => performance.now() - touched > AWAY_MS;
  const renew = async () => {
    const { claim, revision, decision } = await api.claim(draft.id, reviewer());
    if (signal.aborted) return;
    onNews(claim, decision !== null);
    if (revision !== draft.work.revision && draft.isSaved) await draft.refresh();
  };
  const tryToRenew = () =>
    renew().catch((error) => !signal.aborted && api.isRefusal(error, "decided", "not_found") && onNews(null, true));
  const touch = () => {
    if (isAway()) tryToRenew();
    touched = performance.now();
  };

  const timer = setInterval(() => isAway() || tryToRenew(), Math.min(seconds * 250, LONGEST_PAUSE_MS));
  signal.addEventListener("abort", () => clearInterval(timer));
  for (const input of ["keydown", "pointerdown", "wheel"]) addEventListener(input, touch, { signal, passive: true });
  addEventListener("focus", tryToRenew, { signal });
}
