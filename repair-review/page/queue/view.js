// The queue: what waits, with filters and a search, and what is done.

import * as api from "../api.js";
import { start } from "../letter/decisions.js";
import { showProgress } from "../progress.js";
import { reviewer } from "../reviewer.js";
import { filters, link, route, showAgain } from "../route.js";
import { button, fill, h, keyHint, say } from "../ui/dom.js";
import { complain } from "../ui/toast.js";
import { counted } from "../ui/words.js";
import { facetsOf } from "./facets.js";
import { PAGE, pagerOf, tableOf } from "./table.js";
import { latestOf, omissionsOf, tallyOf } from "./tally.js";

/** @import { View } from "../main.js" */
/** @import { Queue } from "../wire.js" */

const LOOK_AGAIN_MS = 10_000;
const LATEST_DECISIONS = 8;

const skipped = () => Math.max(0, Number.parseInt(route().skip, 10) || 0);

const fetchQueue = () => api.queue(reviewer(), { ...filters(), skip: String(skipped()), limit: String(PAGE) });

/** @returns {Promise<View>} */
export async function queueView() {
  await api.release();
  const [queue, decisions] = await Promise.all([fetchQueue(), api.decisions({ limit: String(LATEST_DECISIONS) })]);
  const heading = h("h1", { tabindex: -1 });
  const [facets, results] = [h("div", { class: "facets" }), h("div")];
  const clear = h("a", { href: "#" }, "Clear filters");
  const begin = button(["Start reviewing", keyHint("↵")], start, { class: "primary" });
  /** @param {Queue} shown */
  const draw = (shown) => {
    showProgress(shown.progress);
    say(heading, counted(shown.matching, "letter"));
    clear.hidden = Object.keys(filters()).length === 0;
    begin.hidden = shown.matching === 0;
    fill(facets, [facetsOf(shown)]);
    fill(results, [shown.letters.length > 0 ? tableOf(shown.letters) : nothing(shown), pagerOf(skipped(), shown)]);
  };
  draw(queue);

  const search = searchBox(draw);
  const list = h(
    "div",
    { class: "letters" },
    tallyOf(queue.progress),
    h("header", {}, heading, clear, search, begin),
    ...omissionsOf(queue.progress).map((text) => h("p", { class: "banner" }, text)),
    results,
    latestOf(decisions),
  );
  let watch = 0;
  return {
    title: "Queue",
    element: h("div", { class: "queue" }, list, facets),
    actions: { next: () => begin.hidden || start(), search: () => search.focus(), leave: () => heading.focus() },
    enter() {
      heading.focus();
      // Only an empty queue renews itself, so that no row moves under the pointer.
      if (queue.progress.waiting === 0) watch = setInterval(showArrivals, LOOK_AGAIN_MS);
    },
    leave: () => clearInterval(watch),
  };
}

/** @param {(queue: Queue) => void} draw */
function searchBox(draw) {
  const input = h("input", { type: "search", "aria-label": "Search", placeholder: "Search", value: filters().search });
  input.oninput = async () => {
    const search = input.value.trim();
    history.replaceState(null, "", link({ search }));
    const queue = await fetchQueue().catch(complain);
    if (queue && search === input.value.trim()) draw(queue);
  };
  return input;
}

async function showArrivals() {
  const progress = await api.progress(reviewer()).catch(() => undefined);
  if (progress?.waiting && !route().letter) showAgain();
}

/** @param {Queue} queue */
function nothing({ progress }) {
  const isDone = omissionsOf(progress).length === 0;
  const text = isDone ? "All done. Nothing waits for review." : "No letter that this page can show is waiting.";
  return h("p", { class: "nothing" }, progress.waiting > 0 ? "No letter is here. Others wait in the queue." : text);
}
