// Compiles each NAME.py under job.folder to NAME.pyc beside it. Only Pyodide's own Python can.
import { finish, importPinned, job } from "./job.js";

const { loadPyodide } = await importPinned("pyodide/pyodide.mjs");
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
pyodide.mountNodeFS("/sources", job.folder);
pyodide.globals.set("home", job.home);
pyodide.runPython(`
from pathlib import Path
from py_compile import PycInvalidationMode, compile

for path in sorted(Path("/sources").rglob("*.py")):
    name = path.relative_to("/sources")
    # Docstrings are a megabyte of the download. Students may ask for qteach's, and numpy edits its own.
    level = 2 if home.endswith(".zip") or name.parts[0] in ("networkx", "openpyxl", "bs4") else 0
    compile(path, f"{path}c", f"{home}/{name}", True, level, PycInvalidationMode.UNCHECKED_HASH)
`);
finish(true);
