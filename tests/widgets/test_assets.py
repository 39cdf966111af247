"""Scripts are joined with no build step, so nothing else would notice an import that leads nowhere."""

import subprocess
from pathlib import Path

import qteach
from qteach.widgets.shared.assets import EXPORT, IMPORT, script

PACKAGE = Path(qteach.__file__).parent


def test_every_import_names_a_file_and_what_it_exports():
    modules = [*PACKAGE.glob("widgets/**/*.js"), *PACKAGE.glob("course/lecture/**/*.js")]
    assert len(modules) > 40
    for module in modules:
        source = module.read_text(encoding="utf-8")
        imports = IMPORT.findall(source)
        assert len(imports) == source.count("\nimport "), module
        for names, path in imports:
            exported = EXPORT.findall((module.parent / path).read_text(encoding="utf-8"))
            assert set(names.strip("{ }").split(", ")) <= set(exported), module


def test_modules_of_one_name_stay_apart_and_a_shared_one_runs_once(tmp_path, need):
    files = {
        "count.js": "let calls = 0;\nexport const next = () => ++calls;\n",
        "a/part.js": 'import { next } from "../count.js";\nexport const first = next();\n',
        "b/part.js": 'import { next } from "../count.js";\nexport const second = next();\n',
        "main.js": 'import { first } from "./a/part.js";\nimport { second } from "./b/part.js";\n'
        "console.log(`${first} ${second}`);\n",
    }
    for name, source in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(source)
    printed = subprocess.check_output([need("node")], input=script(tmp_path / "main.js"), text=True)
    assert printed.strip() == "1 2"
