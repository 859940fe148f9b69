// One letter: its document beside its record.

import { link, showAgain } from "../route.js";
import { h } from "../ui/dom.js";
import { tell } from "../ui/toast.js";
import { splitTitle, statusBadge, statusMeaning } from "../ui/words.js";
import { holdClaim, isForeign } from "./claim.js";
import { approve, reject, skip } from "./decisions.js";
import { Editor } from "./editor.js";
import { claimedFooter, decidedFooter, decidingFooter } from "./footer.js";
import { loadLetter } from "./load.js";
import { stateOf } from "./state.js";

/** @import { View } from "../main.js" */
/** @import { Shape } from "../record/shape.js" */
/** @import { Actions } from "../ui/keys.js" */
/** @import { Claim, Letter, Session } from "../wire.js" */

/** A key that changes something sooner than this was meant for the letter before. */
const ARRIVAL_MS = 350;
/** A longer name may be cut off in the heading. */
const SHORT_NAME = 20;

/** @type {(id: string, shape: Shape, session: Session) => Promise<View>} */
export async function letterView(id, shape, { claim_seconds }) {
  const letter = await loadLetter(id);
  const { decision, claim } = letter.work;
  const editor = new Editor(shape, letter, decision !== null || isForeign(claim));
  const leaving = new AbortController();
  const element = h("div", { class: "letter", "aria-busy": "true" });
  const actions = actionsOf(editor, () => element.ariaBusy !== "true" && !element.inert);

  const footer = decision
    ? decidedFooter(decision)
    : claim && isForeign(claim)
      ? claimedFooter(id, claim, actions)
      : decidingFooter(editor.draft, actions);
  const header = heading(letter, !decision && stateOf(editor, leaving.signal));
  const record = h("section", { class: "pane deciding", "aria-label": "Record" }, header, editor.form.element, footer);
  element.append(editor.viewer.element, record);

  /** @type {(now: Claim | null, isDecided: boolean) => void} */
  const onNews = (now, isDecided) => {
    // A decision of this tab's own is under way while the letter is inert.
    if (element.inert) return;
    if (isDecided !== (decision !== null) || (!isDecided && isForeign(now) !== isForeign(claim))) showAgain();
  };
  return {
    title: splitTitle(letter.title)[1],
    element,
    actions,
    enter() {
      editor.cursor.start();
      if (letter.status) holdClaim(editor.draft, claim_seconds, onNews, leaving.signal);
      setTimeout(() => element.removeAttribute("aria-busy"), ARRIVAL_MS);
    },
    leave: () => leaving.abort(),
  };
}

/** @type {(editor: Editor, hasArrived: () => boolean) => Actions} */
function actionsOf(editor, hasArrived) {
  const { cursor, viewer, letter } = editor;
  /** @type {Actions} */
  const editing = {
    approve: () => hasArrived() && approve(editor),
    reject: () => hasArrived() && reject(editor),
    choose: (number) => hasArrived() && editor.choose(number),
    resume: () => cursor.resume(),
    stray: () => hasArrived() && tell("To type in a field, press Enter or click it."),
  };
  return {
    ...(!editor.isReadOnly && editing),
    skip: () => hasArrived() && skip(letter.id),
    next: () => hasArrived() && cursor.next(),
    previous: () => hasArrived() && cursor.previous(),
    up: () => cursor.step(-1),
    down: () => cursor.step(1),
    leave: () => cursor.leave(),
    conversation: () => viewer.toggleConversation(),
    larger: () => viewer.zoomBy(1),
    smaller: () => viewer.zoomBy(-1),
    turn: () => viewer.turn(),
    pageUp: () => viewer.scrollBy(-1),
    pageDown: () => viewer.scrollBy(1),
  };
}

/** @type {(letter: Letter, state: HTMLElement | false) => HTMLElement} */
function heading({ title, item, status, reason, redacted, work }, state) {
  const [folder, name] = splitTitle(title);
  const isOpen = work.decision === null;
  return h(
    "header",
    {},
    h("h1", { title }, h("bdi", {}, name), item && h("span", { class: "quiet" }, ` ${item}`)),
    state || h("a", { href: link() }, "Back to the queue"),
    (folder !== "" || name.length > SHORT_NAME) && h("p", { class: "whole-title quiet", dir: "auto" }, title),
    isOpen &&
      h(
        "p",
        { class: status === "error" ? "quiet" : "meaning quiet" },
        statusBadge(status),
        " ",
        status === "error" ? reason : statusMeaning(status),
      ),
    redacted &&
      h("p", { class: "banner" }, "Parts of this letter were redacted. Do not approve a placeholder as a value."),
  );
}
