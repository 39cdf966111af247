// The record of one lesson's answers. docs/developer/formats.md describes the format.
import { isObject } from "../../shared/static/answers/store.js";

export const VERSION = 1;
const PREFIX = "qteach-answers:";
const SPARE = `#${VERSION}`;

// Where a lesson's record is stored: under the first key, or else under the spare.
export const keysOf = (lesson) => [PREFIX + lesson, PREFIX + lesson + SPARE];

// The lesson that a key of the browser's storage is for, or null if it is not one of these.
export function lessonIn(key) {
  if (!key.startsWith(PREFIX)) return null;
  return key.slice(PREFIX.length, key.endsWith(SPARE) ? -SPARE.length : undefined);
}

export const isText = (value) => typeof value === "string";
const isFlag = (value) => typeof value === "boolean";
const isNumber = (value) => value === null || Number.isFinite(value);
const listOf = (check) => (value) => Array.isArray(value) && value.every(check);
const isAxis = (axis) =>
  isText(axis?.label) && [axis.low, axis.high].every(Number.isFinite) && axis.low < axis.high && (!axis.log || axis.low > 0);
const hasColumns = (...names) => (table) => names.every((name) => listOf(isNumber)(table?.[name]));

const REQUIRED = ["kind", "text", "status"];
const FIELDS = {
  kind: (kind) => ["question", "sketch", "challenge"].includes(kind),
  status: (status) => ["answered", "skipped", "hinted", "solved"].includes(status),
  text: isText, at: isText, response: isText, given: isText, feedback: isText, answer: isText, explain: isText,
  correct: isFlag, late: isFlag, hinted: isFlag, locked: isFlag,
  settings: (settings) => isObject(settings) && Object.values(settings).every(isText),
  axes: (axes) => isAxis(axes?.x) && isAxis(axes?.y),
  points: listOf((point) => listOf(Number.isFinite)(point) && point.length === 2),
  theory: hasColumns("x", "y"),
  simulation: (table) => hasColumns("x", "y", "low", "high")(table) && listOf(isFlag)(table.hollow),
};

const fieldsFit = (thing) => Object.entries(FIELDS).every(([name, check]) => !(name in thing) || check(thing[name]));

export const isDraft = (draft) => isObject(draft) && fieldsFit(draft);

export function isEntry(entry) {
  if (!isObject(entry) || !REQUIRED.every((name) => name in entry)) return false;
  if (entry.kind === "sketch" && !entry.axes) return false;
  return fieldsFit(entry);
}

// The lesson's record in this text, or null if it is not one that we understand.
export function parse(text) {
  if (text === null) return { version: VERSION, answers: {} };
  try {
    const record = JSON.parse(text);
    return record.version === VERSION && isObject(record.answers) ? record : null;
  } catch {
    return null;
  }
}

export const draftsOf = (record) => (isObject(record.drafts) ? record.drafts : {});

const isDone = (entry) => entry.status === "answered" || entry.status === "solved";

// Of two entries for one question: an answer goes before a skip, and the first attempt before a later one.
export function goesFirst(one, other) {
  if (isDone(one) !== isDone(other)) return isDone(one);
  return isDone(one) ? one.at < other.at : "explain" in one && !("explain" in other);
}

// Adds another record of the same lesson. A second answer to a question is kept too, for the download.
export function merge(record, other) {
  record.name ||= isText(other.name) ? other.name : "";
  for (const [id, theirs] of Object.entries(other.answers)) {
    if (id === "__proto__") continue;
    const ours = record.answers[id];
    if (!isEntry(ours) || !isEntry(theirs)) {
      if (ours === undefined || isEntry(theirs)) record.answers[id] = theirs;
      continue;
    }
    const [first, second] = goesFirst(theirs, ours) ? [theirs, ours] : [ours, theirs];
    record.answers[id] = first;
    if (isDone(second) && second.at !== first.at) record.answers[`${id} ${second.at}`] = second;
  }
  record.drafts = { ...draftsOf(other), ...draftsOf(record) };
}
