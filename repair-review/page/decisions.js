// Approves, rejects, skips and undoes, and then shows the letter that is due.

import * as api from "./api.js";
import { button, h } from "./dom.js";
import { ask, complain, tell } from "./messages.js";
import { reviewer } from "./reviewer.js";
import { filters, go, link } from "./route.js";
import { counted, pathName } from "./words.js";

/** @import { Decision } from "./api.js" */
/** @import { Editor } from "./editor.js" */

let isBusy = false;

/**
 * One at a time, so that a key that is pressed twice decides once.
 * @param {() => Promise<unknown>} action
 */
async function alone(action) {
  if (isBusy) return;
  isBusy = true;
  await action().catch(complain);
  isBusy = false;
}

/** @param {Editor} editor */
export const approve = (editor) =>
  decide(editor, (who) => api.approve(editor.letter.id, editor.draft.changes(), who, editor.draft.note));

/** @param {Editor} editor */
export const reject = (editor) =>
  decide(editor, async (who) => {
    const question = { title: "Reject this record", label: "Why?", action: "Reject", value: editor.draft.note };
    const why = await ask(question);
    return why ? api.reject(editor.letter.id, who, why) : undefined;
  });

/** @param {string} id */
export const skip = (id) => alone(() => advance(id));

export const undo = () =>
  alone(async () => {
    const who = await reviewer();
    if (!who) return;
    const { id, title, is_approval } = await api.undo(who);
    tell(h("span", {}, `Undid the ${is_approval ? "approval" : "rejection"} of `, h("bdi", {}, title)));
    go(link({ letter: id }));
  });

/** @type {(editor: Editor, send: (who: string) => Promise<Decision | undefined>) => Promise<void>} */
const decide = (editor, send) =>
  alone(async () => {
    const who = await reviewer();
    const decision = who && (await send(who).catch((error) => explain(error, editor)));
    if (!decision) return;
    editor.stop();
    editor.draft.close();
    const said = h("span", {}, decision.is_approval ? "Approved " : "Rejected ", h("bdi", {}, decision.title));
    tell(said, button("Undo", undo));
    await advance(editor.letter.id);
  });

/** @type {(error: unknown, editor: Editor) => Promise<undefined>} */
async function explain(error, editor) {
  if (!(error instanceof api.Refusal && error.isInvalid)) throw error;
  await editor.check();
  const open = editor.open();
  if (open.length === 0) throw error;
  tell(`Not approved: ${counted(open.length, "issue")} left. The first is at ${pathName(open[0].path)}.`);
  editor.focus(open[0].path);
}

/**
 * Shows the next letter under the filters, or after the last one the queue, where skipped ones wait.
 * @param {string} after
 */
async function advance(after) {
  const { letters } = await api.queue({ ...filters(), after, limit: "1" });
  go(link({ letter: letters[0]?.id ?? "" }));
}
