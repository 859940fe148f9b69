// The letters that wait, a page at a time.

import { holderOf, isForeign } from "../letter/claim.js";
import { link } from "../route.js";
import { h } from "../ui/dom.js";
import { splitTitle, statusBadge, time } from "../ui/words.js";

/** @import { Queue, Summary } from "../wire.js" */

export const PAGE = 50;

/** @param {Summary[]} letters */
export function tableOf(letters) {
  const columns = ["Document", "Status", "What is wrong", "Arrived"].map((name) => h("th", { scope: "col" }, name));
  return h("table", {}, h("thead", {}, h("tr", {}, ...columns)), h("tbody", {}, ...letters.map(rowOf)));
}

/** @param {Summary} letter */
function rowOf({ id, title, item, preview, status, reason, timestamp, claim, has_draft }) {
  const [folder, name] = splitTitle(title);
  return h(
    "tr",
    {},
    h(
      "td",
      {},
      h("a", { href: link({ letter: id }), title }, h("bdi", {}, name), item && `, ${item}`),
      folder && h("p", { class: "folder quiet", dir: "auto" }, folder),
      h("p", { class: "preview quiet", dir: "auto" }, preview),
    ),
    h(
      "td",
      {},
      statusBadge(status),
      claim && isForeign(claim) && h("p", { class: "quiet" }, h("bdi", {}, holderOf(claim)), " has it open"),
      has_draft && h("p", { class: "quiet" }, "Has edits"),
    ),
    h("td", {}, h("p", { class: "reason", dir: "auto" }, reason)),
    h("td", { class: "quiet" }, time(timestamp)),
  );
}

/** @type {(skip: number, queue: Queue) => HTMLElement | false} */
export function pagerOf(skip, { matching, letters }) {
  /** @type {(name: string, to: number) => HTMLElement} */
  const turn = (name, to) => h("a", { class: "button", href: link({ skip: to > 0 ? String(to) : "" }) }, name);
  return (
    (skip > 0 || matching > PAGE) &&
    h(
      "nav",
      { class: "pager", "aria-label": "Pages" },
      letters.length > 0 && h("span", { class: "quiet" }, `${skip + 1} to ${skip + letters.length}`),
      skip > 0 && turn("Older", skip - PAGE),
      skip + PAGE < matching && turn("Newer", skip + PAGE),
    )
  );
}
