// What the review has come to: its numbers, and the latest decisions.

import { reviewer } from "../reviewer.js";
import { link } from "../route.js";
import { button, h } from "../ui/dom.js";
import { counted, figure, shortTitle, time } from "../ui/words.js";
import { undo } from "../undo.js";

/** @import { Child } from "../ui/dom.js" */
/** @import { Decision, Progress } from "../wire.js" */

/** @type {(count: number, name: string, detail: Child) => HTMLElement} */
const tile = (count, name, detail) =>
  h("li", {}, h("b", {}, figure(count)), ` ${name}`, h("p", { class: "quiet" }, detail));

/** @param {Progress} progress */
export function tallyOf({ waiting, claimed, decided, decided_by_me, new_labels, labels_wanted, can_train }) {
  const training = can_train
    ? h("span", { class: "badge good" }, "Enough to train again")
    : `worth training from ${figure(labels_wanted)}`;
  return h(
    "ul",
    { class: "tally", "aria-label": "Progress" },
    tile(waiting, "left", claimed > 0 ? `${figure(claimed)} open elsewhere` : "None is open elsewhere"),
    tile(decided, "decided", `${figure(decided_by_me)} by you`),
    tile(new_labels, new_labels === 1 ? "new label" : "new labels", training),
  );
}

/**
 * What the store holds and the queue does not show.
 * @param {Progress} progress
 */
export const omissionsOf = ({ passed_over, unreadable }) =>
  [
    passed_over > 0 && `Passed over: ${counted(passed_over, "letter")} of another type or schema.`,
    unreadable > 0 && `${counted(unreadable, "letter")} in the store cannot be read.`,
  ].filter((text) => text !== false);

/** @param {Decision[]} decisions */
export function latestOf(decisions) {
  const items = decisions.map((decision) => {
    const { letter, is_approval, who, when, can_be_undone } = decision;
    const mayUndo = can_be_undone && who === reviewer();
    return h(
      "li",
      {},
      h("a", { href: link({ letter }) }, shortTitle(decision)),
      h("span", { class: "quiet" }, is_approval ? "Approved by " : "Rejected by ", h("bdi", {}, who), ", ", time(when)),
      mayUndo && button("Undo", () => undo(decision), { class: "link", "aria-label": `Undo ${decision.title}` }),
    );
  });
  return items.length > 0 && h("section", { class: "latest" }, h("h2", {}, "Decided last"), h("ul", {}, ...items));
}
