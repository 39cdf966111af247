// Finds the answers that earlier releases stored under other names.
import { hasCells, lessonAt, lessonOf } from "../../shared/static/host.js";
import { lessonIn } from "./record.js";

// All the keys in storage that are for this widget's lesson. There used to be one for each of its addresses.
export function earlierKeys(model) {
  const isOurs = (name) =>
    lessonAt(name, model.get("_hosting")) === lessonOf(model) || (hasCells() && name === model.get("_notebook"));
  return Object.keys(localStorage).filter((key) => lessonIn(key) !== null && isOurs(lessonIn(key)));
}

const VERSION_1_KEY = /^[0-9a-f]{16}$/;

// Where a card's entries may lie. `page` has the prompts of all the cards. A challenge's key of version 1
// came from its goal's bytecode, so if that finds nothing it goes by its words, unless a twin has them too.
export function idsOf(prompt, page, { answers }) {
  if (prompt.kind !== "challenge") return [prompt.id];
  const hasTwin = page.some((other) => other.id !== prompt.id && other.kind === "challenge" && other.text === prompt.text);
  const isAlike = (id) => VERSION_1_KEY.test(id) && answers[id]?.kind === "challenge" && answers[id].text === prompt.text;
  return [prompt.id, prompt.formerly, ...(hasTwin ? [] : Object.keys(answers).filter(isAlike))];
}
