// Who decides: the person whom the program has signed in, or else the name that was given here.

import { byId } from "./dom.js";
import { ask } from "./messages.js";
import { keep, recall } from "./storage.js";

let name = "";

/** @param {string | null} signedIn */
export function introduce(signedIn) {
  show(signedIn ?? recall("reviewer") ?? "");
  byId("reviewer").disabled = signedIn !== null;
  byId("reviewer").onclick = askName;
}

/** The name, which is asked for the first time. It is empty if the reviewer gives none. */
export async function reviewer() {
  if (!name) await askName();
  return name;
}

async function askName() {
  const label = "Your name, which is kept with each decision";
  const given = await ask({ title: "Who is reviewing?", label, action: "Save", value: name });
  if (given) keep("reviewer", given);
  show(given ?? name);
}

/** @param {string} given */
function show(given) {
  name = given;
  byId("reviewer").textContent = name || "Your name";
  byId("reviewer").ariaLabel = name ? `Reviewer: ${name}` : null;
}
