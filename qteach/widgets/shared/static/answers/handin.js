// The file that a student hands in: one page, with no script, built so that all text stays text.
import { html } from "../dom.js";
import { rich } from "../maths.js";

export const when = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

// A fact is text or elements, and one that is neither is left out.
export function factList(facts, maths) {
  const rows = Object.entries(facts).filter(([, value]) => value);
  const shown = (value) => (typeof value === "string" ? rich(value, maths) : value);
  return html("dl", {}, rows.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, shown(value))]));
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
