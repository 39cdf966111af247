// What node_scripts.py asks of a script, and the way to answer.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [order, result] = process.argv.slice(2);

export const job = JSON.parse(readFileSync(order, "utf8"));

export const importPinned = (path) => import(pathToFileURL(join(job.modules, path)));

// It ends the process, which a lesson's timers would otherwise keep alive.
export function finish(value) {
  writeFileSync(result, JSON.stringify(value));
  process.exit(0);
}
