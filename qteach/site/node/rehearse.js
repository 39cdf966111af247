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
interruptWhen(pyodide, () => performance.now() > deadline);
finish(job.lessons.map((lesson) => JSON.parse(rehearse(lesson, allow))));
