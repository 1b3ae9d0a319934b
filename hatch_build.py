"""The build hook that compiles the private packages with mypyc. Where that fails, the same source runs uncompiled.

CHUNKANA_COMPILE=0 builds a pure wheel, and CHUNKANA_COMPILE=1 makes a failure to compile an error.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Two libraries, so that two cores can build them. `_read` stays as it is: its time is spent in files and tokenizers.
LIBRARIES = {
    "chunkana._compiled": (
        "_scan/*",
        "_outline/*",
        "_cut/*",
        "_build/*",
        "records/drafts",
        "records/unseen",
        "records/parts",
    ),
    "chunkana._compiled_rest": ("_outline/converted/*", "records/identity", "records/payloads", "records/schema"),
}

# Types are checked in CI. Here the optional dependencies are missing, and a newer mypy may find new faults.
# With inlining, level 1 runs about as fast as level 2, which takes a third longer to build.
# mypyc makes warnings errors, so without `-w` a new compiler's opinion could leave Chunkana uncompiled.
# mypyc 2.5 defers the freeing of deeply nested objects ("the trashcan") even for acyclic classes. Python keeps that
# list in the garbage collector's header, which they lack, so memory is overwritten. None of them nests deeply enough to
# need it, and the script takes it out. tests/test_compiled.py shows whether another version of mypyc is safe.
SETUP = r"""
import re
import sys
from pathlib import Path

from mypyc.build import mypycify
from setuptools import setup

options = ["--ignore-missing-imports", "--follow-imports=silent"]
modules = []
for name, sources in {libraries!r}.items():
    modules += mypycify(options + sources, opt_level="1", debug_level="0", group_name=name)

def without_trashcan(function):
    is_collected = "PyObject_GC_UnTrack" in function[0]
    return function[0] if is_collected else re.sub(r".*CPy_TRASHCAN_.*", "", function[0])

for path in Path("build").rglob("__native*.c"):
    code = re.sub(r"(?ms)^\w+_dealloc\(.*?^[}}]", without_trashcan, path.read_text(encoding="utf-8"))
    path.write_text(code, encoding="utf-8")

flags = [] if sys.platform == "win32" else ["-w", "-fno-plt", "-finline-functions", "-finline-small-functions"]
for module in modules:
    module.extra_compile_args = module.extra_compile_args + flags
# The libraries take longest, so they start first.
setup(name="chunkana", packages=[], ext_modules=sorted(modules, key=lambda module: "__mypyc" not in module.name))
"""


class CompileHook(BuildHookInterface):
    def initialize(self, version, build_data):
        wish = os.environ.get("CHUNKANA_COMPILE")
        self.scratch = None
        if version == "editable" or wish == "0":
            return
        # A binary left beside the source would hide later edits, so the work is done on a copy.
        self.scratch = tempfile.TemporaryDirectory()
        folder = Path(self.scratch.name)
        shutil.copytree(Path(self.root, "chunkana"), folder / "chunkana")
        result = compile_packages(folder)
        if result.returncode == 0:
            for path in (folder / "chunkana").rglob("*"):
                if path.name.endswith(tuple(EXTENSION_SUFFIXES)):
                    build_data["force_include"][str(path)] = path.relative_to(folder).as_posix()
            build_data.update(pure_python=False, infer_tag=True)
        elif wish == "1":
            raise RuntimeError(f"Chunkana could not be compiled:\n{result.stdout}")
        else:
            self.app.display_warning(f"Chunkana is installed uncompiled, and is slower:\n{result.stdout[-1000:]}")

    def finalize(self, version, build_data, artifact_path):
        if self.scratch is not None:
            self.scratch.cleanup()


def sources(folder, patterns):
    paths = [path for pattern in patterns for path in sorted(folder.glob(f"chunkana/{pattern}.py"))]
    return [path.relative_to(folder).as_posix() for path in paths if path.stem != "__init__"]


def compile_packages(folder):
    libraries = {name: sources(folder, patterns) for name, patterns in LIBRARIES.items()}
    (folder / "setup.py").write_text(SETUP.format(libraries=libraries), encoding="utf-8")
    command = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace", f"--parallel={os.cpu_count() or 1}"]
    return subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
