// The file that a student hands in: one page, with no script, built so that all text stays text.
import { html } from "../dom.js";
import { rich } from "../maths.js";
import { sketchPicture } from "../../../questions/static/sketch/sketchchart.js";

const KINDS = { question: "Question", sketch: "Sketch", challenge: "Challenge" };

export const settingsInWords = (settings = {}) =>
  Object.entries(settings).map(([name, value]) => `${name}\u00a0=\u00a0${value}`).join(", ");

const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

function result({ kind, status, correct, late, hinted, locked }) {
  if (locked) return "Locked in, and not marked yet";
  if (kind === "challenge") return `${status === "solved" ? "Solved" : "Not solved"}${hinted ? ", with the hint" : ""}`;
  if (status !== "answered") return status === "skipped" ? "Skipped" : "Not answered";
  return `${kind === "sketch" ? "Drawn" : correct ? "Right" : "Wrong"}${late ? ", after skipping ahead" : ""}`;
}

// A fact is text or elements, and one that is neither is left out.
export function factList(facts, maths) {
  const rows = Object.entries(facts).filter(([, value]) => value);
  const shown = (value) => (typeof value === "string" ? rich(value, maths) : value);
  return html("dl", {}, rows.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, shown(value))]));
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

export function handInPage({ title, name, summary, css, data }, sections) {
  const head = html("head", {},
    html("meta", { charset: "utf-8" }),
    html("meta", { "http-equiv": "Content-Security-Policy", content: "default-src 'none'; style-src 'unsafe-inline'" }),
    html("meta", { name: "viewport", content: "width=device-width, initial-scale=1" }),
    data,
    html("title", {}, [title, name].filter(Boolean).join(": ")),
    html("style", {}, css));
  const body = html("body", { class: "qt qt-card qt-handin" },
    html("h1", {}, title),
    html("p", {}, name && html("strong", {}, `${name}, `), when(Date.now())),
    html("p", {}, summary),
    sections);
  return `<!DOCTYPE html>\n${html("html", { lang: "en" }, head, body).outerHTML}\n`;
}

export function handIn({ items, others, ...page }) {
  const earlier = others.length ? [html("h2", {}, "Earlier answers, to questions not now on the page"), ...others.map(section)] : [];
  return handInPage(page, [...items.map(section), ...earlier]);
}
