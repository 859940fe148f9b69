// The queue's filters, each with the number of letters that it would leave.

import { columnName } from "../form/labels.js";
import { filters, link } from "../route.js";
import { h } from "../ui/dom.js";
import { codeName, figure, statusName } from "../ui/words.js";

/** @import { Counts, Queue } from "../wire.js" */

/** @param {Queue} queue */
export const facetsOf = ({ counts }) =>
  h(
    "nav",
    { "aria-label": "Filters" },
    facet("status", "Status", counts.status, statusName),
    facet("path", "Field", counts.path, columnName),
    facet("code", "Issue", counts.code, codeName),
  );

/** @type {(filter: string, title: string, counts: Counts, nameOf: (value: string) => string) => HTMLElement | false} */
function facet(filter, title, counts, nameOf) {
  const chosen = filters()[filter];
  const all = Object.entries(chosen ? { [chosen]: 0, ...counts } : counts).sort(([, a], [, b]) => b - a);
  const items = all.map(([value, count]) => {
    const attributes = {
      href: link({ [filter]: value === chosen ? "" : value }),
      "aria-current": value === chosen && "true",
    };
    return h("li", {}, h("a", attributes, h("bdi", {}, nameOf(value)), " ", h("span", {}, figure(count))));
  });
  return items.length > 0 && h("section", {}, h("h2", {}, title), h("ul", {}, ...items));
}
