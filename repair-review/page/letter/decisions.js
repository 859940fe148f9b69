// Approves, rejects and skips, and then shows the letter that is due.

import * as api from "../api.js";
import { fullLabelOf } from "../form/labels.js";
import { showProgress } from "../progress.js";
import { keyOf } from "../record/path.js";
import { namedReviewer, reviewer } from "../reviewer.js";
import { filters, go, link, route, showAgain } from "../route.js";
import { ask } from "../ui/dialog.js";
import { byId } from "../ui/dom.js";
import { complain, tell } from "../ui/toast.js";
import { counted } from "../ui/words.js";
import { announce } from "../undo.js";

/** @import { Decision, Path } from "../wire.js" */
/** @import { Editor } from "./editor.js" */

/** @type {Promise<void> | undefined} */
let running;

/** Settles once no decision is under way. */
export const afterDecision = async () => await running;

/**
 * One at a time, so that a key that is pressed twice decides once.
 * @param {() => Promise<unknown>} action
 */
function alone(action) {
  running ??= action()
    .catch((error) => (api.isRefusal(error, "decided") ? showAgain() : complain(error)))
    .then(() => {
      running = undefined;
    });
}

/** @param {Editor} editor */
export const approve = (editor) =>
  alone(async () => {
    const { draft } = editor;
    const who = await namedReviewer();
    if (!who) return;
    const obstacle = await frozen(async () => {
      const unseen = await saveAndCompare(editor);
      if (unseen) return unseen;
      const outcome = await api.approve(draft.id, who, draft.work.revision).catch(async (error) => {
        if (!api.isRefusal(error, "stale", "invalid")) throw error;
        await draft.refresh();
        return error.kind === "stale" ? CHANGED : (firstProblem(editor) ?? { why: error.message });
      });
      return "id" in outcome ? moveOn(draft.id, outcome) : outcome;
    });
    if (!obstacle) return;
    tell(`Not approved: ${obstacle.why}`);
    if (obstacle.path) editor.cursor.type(obstacle.path);
  });

/** @param {Editor} editor */
export const reject = ({ draft }) =>
  alone(async () => {
    const who = await namedReviewer();
    const why = who && (await ask({ title: "Reject this record", label: "Why?", action: "Reject", value: draft.note }));
    if (!why) return;
    await frozen(async () => {
      await draft.save();
      await moveOn(draft.id, await api.reject(draft.id, who, why));
    });
  });

/** @param {string} id */
export const skip = (id) => alone(() => frozen(() => moveOn(id)));

/** Claims and shows the first letter under the filters. */
export const start = () => alone(() => moveOn());

/** @typedef {{ why: string, path?: Path }} Obstacle */

/** @type {Obstacle} */
const CHANGED = { why: "the record has changed meanwhile. Look at it again." };

/**
 * Saves the edits. An approval is of what the reviewer saw, so the answer must bring nothing new.
 * @type {(editor: Editor) => Promise<Obstacle | undefined>}
 */
async function saveAndCompare(editor) {
  const { draft, filler } = editor;
  await filler.done;
  const defaults = () => draft.work.results.filter(({ why, json }) => why === "default" && json !== "null");
  const [seen, replacements] = [new Set(defaults().map(({ path }) => keyOf(path))), draft.replacements];
  await draft.save();
  if (draft.replacements !== replacements) return CHANGED;
  const path = defaults().find(({ path }) => !seen.has(keyOf(path)))?.path;
  const unseen = path && { path, why: `${fullLabelOf(path, draft)} gets its default. Approve again if that is right.` };
  return firstProblem(editor) ?? unseen;
}

/** @type {(editor: Editor) => Obstacle | undefined} */
function firstProblem({ problems, draft }) {
  const path = problems[0]?.path;
  return (
    path && { path, why: `${counted(problems.length, "issue")} left. The first is at ${fullLabelOf(path, draft)}.` }
  );
}

/**
 * Takes no input meanwhile, since it would come after the decision and be lost.
 * @template Result
 * @param {() => Promise<Result>} action
 */
async function frozen(action) {
  const [letter, focused] = [byId("view").firstElementChild, document.activeElement];
  if (focused instanceof HTMLElement) focused.blur();
  letter?.setAttribute("inert", "");
  try {
    return await action();
  } finally {
    letter?.removeAttribute("inert");
    if (focused instanceof HTMLElement && !byId("view").inert) focused.focus({ preventScroll: true });
  }
}

/**
 * Shows the next letter under the filters, or the queue if no other is free.
 * @type {(after?: string, decision?: Decision) => Promise<undefined>}
 */
async function moveOn(after, decision) {
  const next = await api.next(reviewer(), { ...filters(), ...(after && { after }) }).catch((error) => {
    if (!decision) throw error;
  });
  if (next) showProgress(next.progress);
  // The reviewer may have gone elsewhere meanwhile.
  if (route().letter === after) go(link({ letter: next?.id ?? "" }));
  if (decision) announce(decision);
  else if (!next?.id) tell("No other letter is free.");
}
