"""Tests the command that writes stubs, and the fixture for pytest."""

import ast
import os
import subprocess
import sys
from pathlib import Path

import tenon
from support import BUILT, LAB1, MIRROR


def run(directory, *arguments, **environment):
    command = [sys.executable, "-m", *map(str, arguments)]
    return subprocess.run(
        command,
        cwd=directory,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )


USE = """
import datetime, pathlib
import lab, mirror, tenon

def on_change(count: int, cause: str) -> None: ...

class Sensor:
    def read(self, limits: object, /) -> float: return 1

counter = lab.Counter(step=2, name="gas")
counter.changed.connect(on_change)
counter.changed.connect(lambda count: None)
counter.mode = lab.Mode.Follow
total: int = counter.add(1) + counter.limits.high + len(counter.name)
lab.Rig(label="").use(Sensor())
file: pathlib.Path = mirror.Mirror().file("a")
delay: datetime.timedelta = mirror.Mirror().tracks({})["a"][0].at
counter.add("1")  # wrong
lab.Rig()  # wrong
counter.cuont  # wrong
counter.twice = 1  # wrong
counter.limits.low = 1  # wrong
text: str = counter.count  # wrong
"""


def test_mypy_checks_a_script_against_the_stubs(tmp_path):
    for plugin, name in ((LAB1, "lab"), (MIRROR, "mirror")):
        assert run(tmp_path, "tenon", "stubs", plugin).stdout == f"wrote {name}.pyi\n"
    (tmp_path / "use.py").write_text(USE)
    (tmp_path / "tenon").symlink_to(Path(tenon.__file__).parent)
    report = run(
        tmp_path,
        "mypy",
        "--follow-imports=silent",
        "use.py",
        "lab.pyi",
        "mirror.pyi",
        PYTHONPATH="",
        PYTHONDEVMODE="",
    )
    faults = [line.split(":")[:2] for line in report.stdout.splitlines() if ": error:" in line]
    assert faults == [
        ["use.py", str(i)] for i, line in enumerate(USE.splitlines(), 1) if "# wrong" in line
    ], report


def test_the_stubs_keep_descriptions_and_match_the_module(plugin, tmp_path):
    stubs = ast.parse(run(tmp_path, "tenon", "stubs", LAB1, "-o", "-").stdout)
    classes = {each.name: each for each in stubs.body if isinstance(each, ast.ClassDef)}
    assert set(classes) == set(dir(plugin.module))
    for name in ("Counter", "Rig", "Clashing", "Sensor"):
        bodies = classes[name].body + (classes["Device"].body if name == "Counter" else [])
        listed = {each.name for each in bodies if isinstance(each, ast.FunctionDef)} - {"__init__"}
        cls = getattr(plugin.module, name)
        assert listed == {each for each in dir(cls) if each in vars(cls) and each[0] != "_"} - {
            "notify",
            "destroyed",
        }
    assert ast.get_docstring(classes["Counter"]) == plugin.module.Counter.__doc__


def test_writing_stubs_runs_none_of_the_plugin(tmp_path):
    assert (
        run(tmp_path, "tenon", "stubs", BUILT / "plugins/libthrowing_initialiser.so").returncode
        == 0
    )


def test_a_bad_file_or_output_is_named(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for arguments in (["notes.txt"], ["missing.so"], [LAB1, "-o", "notes.txt"]):
        outcome = run(tmp_path, "tenon", "stubs", *arguments)
        assert (
            outcome.returncode == 1
            and arguments[-1] in outcome.stderr
            and "Traceback" not in outcome.stderr
        )
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]


def test_the_fixture_is_fresh_and_fails_a_test_on_an_error_without_a_caller(tmp_path):
    (tmp_path / "test_mine.py").write_text(f"""
import time, pytest

def test_first(tenon_runtime):
    tenon_runtime.load({str(LAB1)!r})
    tenon_runtime.main_queue.submit(lambda: 1 / 0)

@pytest.mark.parametrize("concurrent", [False, True])
def test_late(tenon_runtime, concurrent):
    queue = tenon_runtime.queue(concurrent=concurrent)
    tenon_runtime.load({str(LAB1)!r})
    counter = tenon_runtime.create("lab.Counter")
    counter.changed.connect(lambda: time.sleep(0.1) or 1 / 0, queue=queue)
    tenon_runtime.main_queue.submit(counter.add, 1)

def test_second(tenon_runtime):
    assert tenon_runtime.plugins() == []
""")
    outcome = run(
        tmp_path, "pytest", "-p", "tenon.pytest_plugin", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"
    )
    assert "4 passed, 3 errors" in outcome.stdout and "ZeroDivisionError" in outcome.stdout
