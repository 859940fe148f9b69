// Shows the view that the address names.

import * as api from "./api.js";
import { useLabels } from "./form/labels.js";
import { afterDecision } from "./letter/decisions.js";
import { letterView } from "./letter/view.js";
import { watchProgress } from "./progress.js";
import { queueView } from "./queue/view.js";
import { parse } from "./record/json.js";
import { sendLeftovers } from "./record/outbox.js";
import { shapeOf } from "./record/shape.js";
import { introduce } from "./reviewer.js";
import { link, route, showAgain } from "./route.js";
import { closeQuestions } from "./ui/dialog.js";
import { button, byId, fill, h } from "./ui/dom.js";
import { listen } from "./ui/keys.js";
import { complain, hush } from "./ui/toast.js";
import { visible } from "./ui/visible.js";
import { startUndo, undoOffered } from "./undo.js";

/** @import { Actions } from "./ui/keys.js" */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {HTMLElement} element
 * @property {Actions} actions
 * @property {() => void} enter Starts its work and places the focus, once it is on the page.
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
  hush();
  closeQuestions();
  const next = await (letter ? letterView(letter, shape, session) : queueView()).catch(failureView);
  if (load !== loads) return;
  view = next;
  document.title = `${visible(view.title)} · Review`;
  byId("home").setAttribute("href", letter ? link() : "#");
  fill(byId("view"), [view.element]).inert = false;
  view.enter();
}

/** @type {(error: Error) => View} */
function failureView({ message }) {
  const text = h("h1", { tabindex: -1 }, message);
  const back = route().letter && h("a", { href: link(), class: "button" }, "Back to the queue");
  const element = h("div", { class: "nothing" }, text, h("p", {}, button("Try again", showAgain), back));
  return { title: "Not shown", element, actions: {}, enter: () => text.focus() };
}

const help = () => /** @type {HTMLDialogElement} */ (byId("keys")).showModal();

fill(byId("type"), [session.type]);
byId("show-keys").onclick = help;
useLabels(session.labels);
introduce(session.reviewer);
listen(() => ({ undo: () => afterDecision().then(undoOffered), help, ...view?.actions }));
addEventListener("hashchange", show);
addEventListener("pagehide", () => api.release().catch(() => {}));
await sendLeftovers(session.type);
await Promise.all([show(), watchProgress(), startUndo(session.undo_seconds).catch(complain)]);
