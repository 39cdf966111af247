// Runs every lesson as a student's page will, from the site's own packs: see browser/rehearsal.py.
import { readFileSync, writeFileSync } from "node:fs";
import { Worker } from "node:worker_threads";
import { ENVIRONMENT, inflate, install, interruptWhen } from "../static/python.js";
import { finish, importPinned, job } from "./job.js";

const GRACE = 60; // seconds

const [runtime, ...others] = await Promise.all(job.packs.map((path) => inflate(new Blob([readFileSync(path)]))));
writeFileSync(job.standardLibrary, runtime.get("python_stdlib.zip"));
const { loadPyodide } = await importPinned("pyodide/pyodide.mjs");
const pyodide = await loadPyodide({ stdLibURL: job.standardLibrary, env: { ...ENVIRONMENT } });
install(pyodide, others);

const rehearse = pyodide.pyimport("qteach.course.site.browser.rehearsal.rehearse");
const watchdog = new Worker(new URL("watchdog.js", import.meta.url));
let deadline = Infinity;
let present;

function allow(seconds) {
  deadline = performance.now() + 1000 * seconds;
  watchdog.postMessage({ lesson: present, seconds: Math.min(seconds, GRACE) + GRACE });
}

interruptWhen(pyodide, () => {
  const isLate = performance.now() > deadline;
  if (isLate) deadline = performance.now() + 2000; // Time to tidy up, before it is interrupted again.
  return isLate;
});

function played(lesson) {
  present = lesson.path;
  try {
    return JSON.parse(rehearse(lesson, allow));
  } catch (error) {
    console.error(`Error in ${lesson.path}: ${String(error.message).trim().split("\n").at(-1)}`);
    process.exit(1);
  }
}

finish(job.lessons.map(played));
