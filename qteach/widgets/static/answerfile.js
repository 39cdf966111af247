// A lesson's record inside the file that a student downloads, so that the file can be loaded again.
import { html } from "./dom.js";
import { VERSION, isText, parse } from "./record.js";

const NAME = "qteach-answers";
const LARGEST = 5e6; // bytes

export const fileNameOf = (lesson) => lesson.split(/[\\/]/).at(-1);

// It is plain ASCII, so an editor that saves the file in another encoding leaves it whole.
export function dataElement(store) {
  const json = JSON.stringify({ ...store.record, lesson: fileNameOf(store.lesson) });
  const escape = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return html("meta", { name: NAME, content: json.replace(/[^ -~]/g, escape) });
}

// The record in a file, or an error that says why there is none for this lesson. Nothing in the file runs.
export async function recordIn(file, store) {
  const refusal = (why) => new Error(`“${file.name}” ${why} Nothing was changed.`);
  if (file.size > LARGEST) throw refusal("is over 5 MB, and so is not a file of answers.");
  const page = new DOMParser().parseFromString(await file.text(), "text/html");
  const json = page.querySelector(`meta[name="${NAME}"]`)?.content;
  if (json === undefined && page.querySelector(".qt-handin")) throw refusal("is from an earlier qteach, whose files can only be read.");
  if (json === undefined) throw refusal("is not a file from “Download my answers”, or has been saved in another form.");
  const record = parse(json);
  if (!record || !isText(record.lesson)) throw refusal(`is damaged, or is in a format newer than version ${VERSION}.`);
  const sharesQuestions = store.inOrder().some(({ prompt }) => prompt.id in record.answers);
  if (record.lesson !== fileNameOf(store.lesson) && !sharesQuestions) throw refusal(`belongs to ${record.lesson.slice(0, 80)}.`);
  return record;
}
