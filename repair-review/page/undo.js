// Takes a decision back. Every way to do so names the decision, so no other is ever undone.

import * as api from "./api.js";
import { namedReviewer, reviewer } from "./reviewer.js";
import { go, link } from "./route.js";
import { button, byId, fill, h, keyHint } from "./ui/dom.js";
import { complain, tell } from "./ui/toast.js";
import { shortTitle } from "./ui/words.js";

/** @import { Decision } from "./wire.js" */

/** The longest delay that a timer takes. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** @type {Decision | undefined} The one that the bar names. */
let offered;
let windowMs = 0;
let timer = 0;

/**
 * Offers the reviewer's last decision from before this load.
 * @param {number} seconds How long a decision can be undone.
 */
export async function startUndo(seconds) {
  windowMs = Math.min(seconds * 1000, MAX_TIMER_MS);
  if (!reviewer()) return;
  const [last] = await api.decisions({ who: reviewer(), limit: "1" });
  if (!offered) offer(last);
}

/** @param {Decision} decision One that was just made here. */
export function announce(decision) {
  offer(decision);
  const said = h("span", {}, decision.is_approval ? "Approved " : "Rejected ", shortTitle(decision));
  tell(said, decision.can_be_undone && button("Undo", () => undo(decision)));
}

export const undoOffered = () => (offered ? undo(offered) : tell("There is no decision here to undo."));

/** @param {Decision} decision */
export async function undo(decision) {
  try {
    const who = await namedReviewer();
    if (!who) return;
    await api.undo(decision.id, who);
    if (offered?.id === decision.id) offer(undefined);
    go(link({ letter: decision.letter }));
    tell(h("span", {}, `Undid the ${decision.is_approval ? "approval" : "rejection"} of `, shortTitle(decision)));
  } catch (error) {
    complain(error);
  }
}

/** @param {Decision | undefined} decision */
function offer(decision) {
  clearTimeout(timer);
  offered = decision?.can_be_undone ? decision : undefined;
  const text = offered && [h("span", {}, "Undo ", shortTitle(offered)), keyHint("U")];
  fill(byId("undo"), [text && button(text, undoOffered, { class: "plain", "aria-keyshortcuts": "U" })]);
  if (offered) timer = setTimeout(() => offer(undefined), windowMs);
}
