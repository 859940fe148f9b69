// The letters that wait, a page at a time, with counts to filter them by.

import * as api from "./api.js";
import { h } from "./dom.js";
import { showProgress } from "./messages.js";
import { FILTERS, filters, go, link, route } from "./route.js";
import { codeName, columnName, counted, statusBadge, statusName, time } from "./words.js";

/** @import { Counts, Queue, Summary } from "./api.js" */
/** @import { View } from "./main.js" */

const PAGE = 50;
const LOOK_AGAIN_MS = 10_000;

const FACETS = {
  status: { title: "Status", nameOf: statusName },
  path: { title: "Field", nameOf: columnName },
  code: { title: "Issue", nameOf: codeName },
};

/** @returns {Promise<View>} */
export async function queueView() {
  const skip = Math.max(0, parseInt(route().skip) || 0);
  const queue = await api.queue({ ...filters(), skip: String(skip), limit: String(PAGE) });
  showProgress(queue);
  const first = queue.letters[0] && link({ letter: queue.letters[0].id });
  const heading = h("h1", { tabindex: -1 }, counted(queue.matching, "letter"));
  const header = h(
    "header",
    {},
    heading,
    Object.keys(filters()).length > 0 && h("a", { href: "#" }, "Clear filters"),
    first &&
      h("a", { href: first, class: "button primary" }, "Start reviewing", h("kbd", { "aria-hidden": "true" }, "↵")),
  );
  const unreadable = queue.unreadable > 0 && `${counted(queue.unreadable, "letter")} in the store cannot be read.`;
  const list = h(
    "section",
    { "aria-label": "Letters" },
    header,
    unreadable && h("p", { class: "banner" }, unreadable),
    first ? table(queue.letters) : nothing(queue),
    pager(skip, queue),
  );
  const facets = h("nav", { "aria-label": "Filters" }, ...FILTERS.map((name) => facet(name, queue.counts[name])));
  const watch = queue.matching === 0 ? setInterval(showArrivals, LOOK_AGAIN_MS) : undefined;
  return {
    title: "Queue",
    element: h("div", { class: "queue" }, facets, list),
    enter: () => heading.focus(),
    leave: () => clearInterval(watch),
    actions: { next: () => first && go(first) },
  };
}

/** Only an empty queue renews itself, so that no row moves under the pointer. */
async function showArrivals() {
  const queue = await api.queue({ ...filters(), limit: "0" }).catch(() => undefined);
  if (queue) showProgress(queue);
  if (queue?.matching && !route().letter) go(link());
}

/** @type {(filter: keyof FACETS, counts: Counts) => HTMLElement | false} */
function facet(filter, counts) {
  const { title, nameOf } = FACETS[filter];
  const chosen = filters()[filter];
  const all = Object.entries(chosen ? { [chosen]: 0, ...counts } : counts).sort(([, a], [, b]) => b - a);
  const items = all.map(([value, count]) => {
    const attributes = {
      href: link({ [filter]: value === chosen ? "" : value }),
      "aria-current": value === chosen && "true",
    };
    return h("li", {}, h("a", attributes, h("bdi", {}, nameOf(value)), " ", h("span", {}, count.toLocaleString("en"))));
  });
  return items.length > 0 && h("section", {}, h("h2", {}, title), h("ul", {}, ...items));
}

/** @param {Summary[]} letters */
function table(letters) {
  const columns = ["Document", "Status", "What is wrong", "Arrived"].map((name) => h("th", { scope: "col" }, name));
  const rows = letters.map(({ id, title, preview, status, reason, timestamp }) =>
    h(
      "tr",
      {},
      h(
        "td",
        {},
        h("a", { href: link({ letter: id }), dir: "auto" }, title),
        h("p", { class: "quiet", dir: "auto" }, preview),
      ),
      h("td", {}, statusBadge(status)),
      h("td", {}, h("p", { class: "reason", dir: "auto" }, reason)),
      h("td", { class: "quiet" }, time(timestamp)),
    ),
  );
  return h("table", {}, h("thead", {}, h("tr", {}, ...columns)), h("tbody", {}, ...rows));
}

/** @param {Queue} queue */
const nothing = ({ waiting }) =>
  h(
    "p",
    { class: "nothing" },
    waiting ? "No letter is here. Others wait in the queue." : "All done. Nothing waits for review.",
  );

/** @type {(skip: number, queue: Queue) => HTMLElement | false} */
function pager(skip, { matching, letters }) {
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
