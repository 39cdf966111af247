"""Exactly what a site is made of, besides qteach. docs/developer/serving.md says how to move a pin."""

from typing import NamedTuple


class NpmPackage(NamedTuple):
    """`sha512` is in base 64, as `npm view` gives it."""

    name: str
    version: str
    sha512: str

    @property
    def file(self) -> str:
        """As `npm pack` names it."""
        return f"{self.name}-{self.version}.tgz"


class Wheel(NamedTuple):
    """A library that pip fetches, and the hash that it must have."""

    file: str
    sha256: str

    @property
    def requirement(self) -> str:
        """Its line in a file of requirements."""
        name, version, *_ = self.file.split("-")
        return f"{name}=={version} --hash=sha256:{self.sha256}"


# Pyodide's own. Numpy's wheel must be built for both.
PYTHON = "3.14"
PLATFORM = "pyemscripten_2026_0_wasm32"

NPM_PACKAGES = [
    NpmPackage(
        "pyodide",
        "314.0.7",
        "0YvXxEhfEdpLfb/XkM2BFAeMROq0iMUX2bzzH9pOttyMcWkwq+HbE5uyuGD82LN7y2q+SNvi/6V5JEsOlD2R1A==",
    ),
    NpmPackage(  # Pyodide imports it under Node.js. It is not part of a site.
        "ws",
        "8.23.4",
        "fCvBW950sCPQdxt9hnxMvBNfEuoVX+yoX47AfFV1lrNkH2UVa51ek9M44MbNYqJ8yL6akB3JNdzSYGjeDv3DMw==",
    ),
    NpmPackage(
        "mathjax",
        "3.2.2",
        "Bt+SSVU8eBG27zChVewOicYs7Xsdt40qm4+UpHyX7k0/O9NliPc+x77k1/FEsPsjKPZGJvtRZM1vO+geW0OhGw==",
    ),
]

WHEELS = [
    Wheel(
        "anywidget-0.11.0-py3-none-any.whl",
        "c574d9acc6503ad27b37a9acea48f957a8ba7c9c9876cfcb37898931c098ce9d",
    ),
    Wheel(
        "beautifulsoup4-4.15.0-py3-none-any.whl",
        "d6f88de62e1d4e38ecb1077eb9724cd0eff29d2a08ca16a401e9b9e93f117cf9",
    ),
    Wheel(
        "comm-0.2.3-py3-none-any.whl",
        "c615d91d75f7f04f095b30d1c1711babd43bdc6419c1be9886a85f2f4e489417",
    ),
    Wheel(
        "et_xmlfile-2.0.0-py3-none-any.whl",
        "7a91720bc756843502c3b7504c77b8fe44217c85c537d85037f0f536151b2caa",
    ),
    Wheel(
        "ipywidgets-8.1.9-py3-none-any.whl",
        "f2b8cbcaae10252b809fbe4d7470db75c09b769a32cbf816d20e5ca6d3c5a79d",
    ),
    Wheel(
        "latex2mathml-3.81.1-py3-none-any.whl",
        "c337668441b71c819b6733905a8058ba9a9d767bae11a0c5fdacb3aff31361bd",
    ),
    Wheel(
        "networkx-3.6.1-py3-none-any.whl",
        "d47fbf302e7d9cbbb9e2555a0d267983d2aa476bac30e90dfbe5669bd57f3762",
    ),
    Wheel(
        "numpy-2.6.0rc1-cp314-cp314-pyemscripten_2026_0_wasm32.whl",
        "e716de8a724cf127b8a0accf200d13cc1f985021dfa99894085ea60c16755da8",
    ),
    Wheel(
        "openpyxl-3.1.5-py2.py3-none-any.whl",
        "5282c12b107bffeef825f4617dc029afaf41d0ea60823bbb665ef3079dc79de2",
    ),
    Wheel(
        "psygnal-0.17.0-py3-none-any.whl",
        "65ccbeffccd958cf83790bb1f91756affff644d94fd66a214c080f2bd27d4d85",
    ),
    Wheel(
        "python_dateutil-4.0.0-py3-none-any.whl",
        "a5e246f79eb80475e691bf93862cead98decd8a498cf53ba0516fcdc0f50dc1c",
    ),
    Wheel(
        "soupsieve-4.1.6-py3-none-any.whl",
        "85558f511c7d71e6695637939f3ff5997d54100abeca44df0d02903fe9368808",
    ),
    Wheel(
        "traitlets-5.16.1-py3-none-any.whl",
        "f775618166caa0396c8e337099240f2bd3e5e917d203b2e6fbe21a58d3cb1f6b",
    ),
    Wheel(
        "typing_extensions-4.16.0-py3-none-any.whl",
        "481caa481374e813c1b176ada14e97f1f67a4539ce9cfeb3f350d78d6370c2e8",
    ),
]
