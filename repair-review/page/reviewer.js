// Who decides: the person whom the program has signed in, or else the name that was given here.

import { keep, recall } from "./storage.js";
import { ask } from "./ui/dialog.js";
import { button, byId, fill, h } from "./ui/dom.js";

let name = "";

/** @param {string | null} signedIn */
export function introduce(signedIn) {
  name = signedIn ?? recall("reviewer").get("reviewer") ?? "";
  const changeName = button(name || "Your name", askName, { title: "Change the reviewer's name" });
  fill(byId("reviewer"), [signedIn === null ? changeName : h("bdi", {}, name)]);
}

/** The name, which is empty until one is given. */
export const reviewer = () => name;

/** The name for a decision, which is asked for the first time. It is empty if the reviewer gives none. */
export async function namedReviewer() {
  if (!name) await askName();
  return name;
}

async function askName() {
  const label = "Your name, which is kept with each decision";
  const given = await ask({ title: "Who is reviewing?", label, action: "Save", value: name });
  if (!given) return;
  name = given;
  keep("reviewer", given);
  fill(byId("reviewer").firstElementChild ?? byId("reviewer"), [given]);
}
