// A lesson's answers as the page that a student hands in.
import { factList, handInPage, when } from "../../shared/static/answers/handin.js";
import { html } from "../../shared/static/dom.js";
import { rich } from "../../shared/static/maths.js";
import { sketchPicture } from "./sketch/sketchchart.js";

const KINDS = { question: "Question", sketch: "Sketch", challenge: "Challenge" };

export const settingsInWords = (settings = {}) =>
  Object.entries(settings).map(([name, value]) => `${name}\u00a0=\u00a0${value}`).join(", ");

function result({ kind, status, correct, late, hinted, locked }) {
  if (locked) return "Locked in, and not marked yet";
  if (kind === "challenge") return `${status === "solved" ? "Solved" : "Not solved"}${hinted ? ", with the hint" : ""}`;
  if (status !== "answered") return status === "skipped" ? "Skipped" : "Not answered";
  return `${kind === "sketch" ? "Drawn" : correct ? "Right" : "Wrong"}${late ? ", after skipping ahead" : ""}`;
}

function section(item) {
  const facts = {
    "Answer given": item.response,
    "Read as": item.given !== item.response && item.given,
    Result: result(item),
    Feedback: item.feedback,
    "Right answer": item.answer,
    Explanation: item.explain,
    Settings: settingsInWords(item.settings),
    Time: item.at && when(item.at),
  };
  return html("section", { class: "qt-card-box" },
    html("p", { class: "qt-card-label" }, KINDS[item.kind]),
    html("h2", { class: "qt-card-text" }, rich(item.text, item.maths)),
    item.kind === "sketch" && (item.points || item.theory) ? sketchPicture(item) : null,
    factList(facts, item.maths));
}

export function handIn({ items, others, ...page }) {
  const earlier = others.length ? [html("h2", {}, "Earlier answers, to questions not now on the page"), ...others.map(section)] : [];
  return handInPage(page, [...items.map(section), ...earlier]);
}
