// A lesson's record inside the file that a student downloads, so that the file can be loaded again.
import { html } from "../../shared/static/dom.js";
import { fromText } from "../../shared/static/answers/handover.js";
import { VERSION, isText, parse } from "./record.js";

const NAME = "qteach-answers";
const LARGEST = 5e6; // bytes

export const fileNameOf = (lesson) => lesson.split(/[\\/]/).at(-1);

export const fileStem = (words) => [...(words.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["answers"]).join("-")].slice(0, 80).join("");
export const refusal = (file, why) => new Error(`“${file.name}” ${why} Nothing was changed.`);

// It is plain ASCII, so an editor that saves the file in another encoding leaves it whole.
export function dataElement(name, data) {
  const json = JSON.stringify(data);
  const escape = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return html("meta", { name, content: json.replace(/[^ -~]/g, escape) });
}

export const recordElement = (store) => dataElement(NAME, { ...store.record, lesson: fileNameOf(store.lesson) });

// A file as a page, and the text of its element `name` if it has one. Nothing in the file runs.
export async function dataIn(file, name) {
  if (file.size > LARGEST) throw refusal(file, "is over 5 MB, and so is not a file of answers.");
  const page = new DOMParser().parseFromString(fromText(await file.text()), "text/html");
  return { page, json: page.querySelector(`meta[name="${name}"]`)?.content };
}

// The record in a file, or an error that says why there is none for this lesson.
export async function recordIn(file, store) {
  const { page, json } = await dataIn(file, NAME);
  if (page.querySelector('meta[name="qteach-homework"]')) throw refusal(file, "is homework, and belongs to its own sheet.");
  if (json === undefined && page.querySelector(".qt-handin")) throw refusal(file, "is from an earlier qteach, whose files can only be read.");
  if (json === undefined) throw refusal(file, "is not a file from “Download my answers”, or has been saved in another form.");
  const record = parse(json);
  if (!record || !isText(record.lesson)) throw refusal(file, `is damaged, or is in a format newer than version ${VERSION}.`);
  const sharesQuestions = store.inOrder().some(({ prompt }) => prompt.id in record.answers || prompt.formerly in record.answers);
  if (record.lesson !== fileNameOf(store.lesson) && !sharesQuestions) throw refusal(file, `belongs to ${record.lesson.slice(0, 80)}.`);
  return record;
}
