// The data inside a file that a student downloads, by which it is marked and can be loaded again.
import { html } from "../dom.js";
import { fromText } from "./handover.js";

const LARGEST = 5e6; // bytes

export const fileStem = (words) => [...(words.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["answers"]).join("-")].slice(0, 80).join("");
export const refusal = (file, why) => new Error(`“${file.name}” ${why} Nothing was changed.`);

// It is plain ASCII, so an editor that saves the file in another encoding leaves it whole.
export function dataElement(name, data) {
  const json = JSON.stringify(data);
  const escape = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return html("meta", { name, content: json.replace(/[^ -~]/g, escape) });
}

// A file as a page, and the text of its element `name` if it has one. Nothing in the file runs.
export async function dataIn(file, name) {
  if (file.size > LARGEST) throw refusal(file, "is over 5 MB, and so is not a file of answers.");
  const page = new DOMParser().parseFromString(fromText(await file.text()), "text/html");
  return { page, json: page.querySelector(`meta[name="${name}"]`)?.content };
}
