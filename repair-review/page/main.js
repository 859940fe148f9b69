// Shows the view that the address names.

import * as api from "./api.js";
import { undo } from "./decisions.js";
import { byId, fill, h } from "./dom.js";
import { parse } from "./json.js";
import { listen } from "./keys.js";
import { letterView } from "./letter.js";
import { complain } from "./messages.js";
import { queueView } from "./queue.js";
import { introduce } from "./reviewer.js";
import { link, route } from "./route.js";
import { shapeOf } from "./shape.js";

/** @import { Action } from "./keys.js" */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {HTMLElement} element
 * @property {Partial<Record<Action, () => unknown>>} actions
 * @property {() => void} enter Places the focus, once the view is on the page.
 * @property {() => void} [leave]
 */

const session = await api.session().catch((error) => {
  complain(error);
  throw error;
});
const schema = parse(session.schema);
const shape = shapeOf(schema, schema);

/** @type {View | undefined} None while the next one loads, so that no key acts on the last. */
let view;
let loads = 0;

async function show() {
  const [load, { letter }] = [++loads, route()];
  view?.leave?.();
  view = undefined;
  byId("view").inert = true;
  const next = await (letter ? letterView(shape, letter) : queueView()).catch(failureView);
  if (load !== loads) return next.leave?.();
  view = next;
  document.title = `${view.title} · Review`;
  fill(byId("view"), [view.element]).inert = false;
  view.enter();
}

/** @type {(error: Error) => View} */
function failureView({ message }) {
  const text = h("p", { tabindex: -1 }, message);
  const element = h(
    "div",
    { class: "nothing" },
    text,
    h("a", { href: route().letter ? link() : "" }, "Back to the queue"),
  );
  return { title: "Not shown", element, actions: {}, enter: () => text.focus() };
}

const keys = () => byId("keys").showModal();

byId("type").textContent = session.type;
byId("undo").onclick = undo;
byId("show-keys").onclick = keys;
introduce(session.reviewer);
listen(() => ({ undo, keys, ...view?.actions }));
addEventListener("hashchange", show);
await show();
