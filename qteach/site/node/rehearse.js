// Runs every lesson as a student's page will, from the site's own packs: see browser/rehearsal.py.
import { readFileSync, writeFileSync } from "node:fs";
import { inflate, install, interruptWhen } from "../static/python.js";
import { finish, importPinned, job } from "./job.js";

const [runtime, ...others] = await Promise.all(job.packs.map((path) => inflate(new Blob([readFileSync(path)]))));
writeFileSync(job.standardLibrary, runtime.get("python_stdlib.zip"));
const { loadPyodide } = await importPinned("pyodide/pyodide.mjs");
const pyodide = await loadPyodide({ stdLibURL: job.standardLibrary });
install(pyodide, others);

const rehearse = pyodide.pyimport("qteach.site.browser.rehearsal.rehearse");
let deadline = Infinity;
const allow = (seconds) => (deadline = performance.now() + 1000 * seconds);
interruptWhen(pyodide, () => {
  const isLate = performance.now() > deadline;
  if (isLate) allow(2); // Time to tidy up, before it is interrupted again.
  return isLate;
});

function played(lesson) {
  try {
    return JSON.parse(rehearse(lesson, allow));
  } catch (error) {
    console.error(`Error in ${lesson.path}: ${String(error.message).trim().split("\n").at(-1)}`);
    process.exit(1);
  }
}

finish(job.lessons.map(played));
