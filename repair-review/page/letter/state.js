// Says how a draft stands: whether it is saved, and what is in the way of its approval.

import { connection } from "../api.js";
import { confirmed } from "../ui/dialog.js";
import { button, h, say } from "../ui/dom.js";
import { counted } from "../ui/words.js";

/** @import { Editor } from "./editor.js" */

/** @type {(editor: Editor, signal: AbortSignal) => HTMLElement} */
export function stateOf(editor, signal) {
  const { draft } = editor;
  const [badge, saved] = [h("span", { role: "status" }), h("span", { class: "saved quiet" })];
  const discard = button("Discard edits", () => askToDiscard(editor), { class: "link" });
  const update = () => {
    const [tone, text] = verdictOf(editor);
    const { edited, removed, note, problems } = draft.work;
    const hasEdits = edited.length + removed.length + note.length > 0 || problems.length > editor.problems.length;
    badge.className = `badge ${tone}`;
    say(badge, text);
    say(saved, draft.isSaved ? (hasEdits ? "Saved" : "") : connection.isDown ? "Not saved yet" : "Saving…");
    discard.hidden = !hasEdits || editor.isReadOnly;
  };
  for (const event of ["edit", "answer"]) draft.addEventListener(event, update);
  connection.addEventListener("change", update, { signal });
  update();
  return h("div", { class: "state" }, badge, saved, discard);
}

/** @type {(editor: Editor) => [tone: string, text: string]} */
function verdictOf({ draft, problems }) {
  if (connection.isDown) return ["doubt", "Not checked"];
  if (problems.length > 0) return ["problem", `${counted(problems.length, "issue")} left`];
  if (!draft.isSaved) return ["plain", "Checking…"];
  const { doubts, warnings, missed, clashes } = draft.work;
  const open = new Set([doubts, warnings, missed, clashes].flat().map(({ path }) => String(path))).size;
  return open > 0 ? ["doubt", `No issues left, but ${counted(open, "doubt")}`] : ["good", "No issues left"];
}

/** @param {Editor} editor */
async function askToDiscard({ draft, cursor }) {
  if (!(await confirmed("Discard all edits of this record?", "Discard"))) return;
  draft.edit({ op: "restore", path: [] });
  cursor.leave();
}
