// The foot of the record's pane: the decisions, or else why there are none to make.

import * as api from "../api.js";
import { reviewer } from "../reviewer.js";
import { showAgain } from "../route.js";
import { button, h, keyHint } from "../ui/dom.js";
import { complain } from "../ui/toast.js";
import { time } from "../ui/words.js";
import { holderOf } from "./claim.js";

/** @import { Draft } from "../record/draft.js" */
/** @import { Actions } from "../ui/keys.js" */
/** @import { Claim, Decision } from "../wire.js" */

/** @type {(name: string, keys: string, act: (() => unknown) | undefined, style?: string) => HTMLElement} */
function action(name, keys, act, style) {
  const hint = keyHint(
    keys.replace("Control", "Ctrl").replace("Shift", "⇧").replace("Enter", "↵").replaceAll("+", " "),
  );
  return button([name, hint], () => act?.(), { class: style, "aria-keyshortcuts": keys });
}

/** @type {(draft: Draft, actions: Actions) => HTMLElement} */
export function decidingFooter(draft, { approve, reject, skip }) {
  const note = h("input", { "aria-label": "Note", placeholder: "Add a note", dir: "auto", value: draft.note });
  note.oninput = () => draft.edit({ op: "note", text: note.value });
  draft.addEventListener("answer", () => {
    if (note.value !== draft.note) note.value = draft.note;
  });
  return h(
    "footer",
    {},
    note,
    action("Reject", "Control+Shift+Enter", reject, "danger"),
    action("Skip", "Alt+Enter", skip),
    action("Approve", "Control+Enter", approve, "primary"),
  );
}

/** @type {(id: string, claim: Claim, actions: Actions) => HTMLElement} */
export function claimedFooter(id, claim, { skip }) {
  const takeOver = () => api.claim(id, reviewer(), true).then(showAgain, complain);
  return h(
    "footer",
    { class: "closed doubt" },
    h("p", {}, h("bdi", {}, holderOf(claim)), " is working on this letter."),
    button("Take over", takeOver),
    action("Next letter", "Alt+Enter", skip, "primary"),
  );
}

/** @param {Decision} decision */
export function decidedFooter({ is_approval, who, when, why, waivers }) {
  const verdict = h("b", {}, is_approval ? "Approved" : "Rejected", " by ", h("bdi", {}, who));
  const reasons = [why, ...waivers.map(({ reason }) => `Waived: ${reason}`)].filter(Boolean);
  return h(
    "footer",
    { class: `closed ${is_approval ? "good" : "problem"}` },
    h(
      "p",
      {},
      verdict,
      " on ",
      time(when),
      ...reasons.map((reason) => h("span", { class: "why", dir: "auto" }, reason)),
    ),
  );
}
