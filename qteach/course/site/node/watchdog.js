// A thread that ends the rehearsal if a cell cannot be interrupted, as in a loop inside numpy.
import { writeSync } from "node:fs";
import { parentPort } from "node:worker_threads";

let timer;

parentPort.on("message", ({ lesson, seconds }) => {
  clearTimeout(timer);
  timer = setTimeout(() => {
    writeSync(2, `Error in ${lesson}: a cell does not end\n`);
    process.kill(process.pid, "SIGKILL");
  }, 1000 * seconds);
});
