"""Checks that layers.py fails on each kind of mistake, made in a copy of the real sources."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
TOP = HERE.parents[1]


class Layers(unittest.TestCase):
    def assert_refused(self, additions, *messages):
        with tempfile.TemporaryDirectory() as copy:
            for folder in ("include", "src", "examples", "bench", "docs"):
                shutil.copytree(TOP / folder, Path(copy, folder))
            for name, line in additions.items():
                Path(copy, name).parent.mkdir(exist_ok=True)
                with Path(copy, name).open("a") as file:
                    print(line, file=file)
            done = subprocess.run(
                [sys.executable, HERE / "layers.py", copy], capture_output=True, text=True, check=False
            )
        self.assertEqual(done.returncode, 1)
        for message in messages:
            self.assertIn(message, done.stderr)

    def test_refuses_a_higher_layer_the_same_layer_and_an_unlisted_folder(self):
        self.assert_refused(
            {
                "src/gate/gate.cpp": '#include "type/class.hpp"',
                "src/tree/node.cpp": '#include "call/method.hpp"',
                "src/cli/main.cpp": '#include "value/shape.hpp"',
                "src/extra/extra.cpp": "",
            },
            "src/gate may not depend on src/type",
            "src/tree may not depend on src/call",
            "src/cli may not depend on src/value",
            "src/extra is in no layer",
        )

    def test_refuses_a_cycle_of_modules_within_a_folder(self):
        self.assert_refused(
            {"src/type/storage.cpp": '#include "type/members.hpp"'},
            "cycle of modules",
            "src/type/storage.cpp includes src/type/members.hpp",
        )

    def test_refuses_a_cycle_of_folders_whose_modules_have_none(self):
        self.assert_refused(
            {"src/dispatch/pool/wait.cpp": '#include "dispatch/label.hpp"'}, "cycle of folders"
        )

    def test_sees_through_a_forward_declaration(self):
        self.assert_refused(
            {"src/type/storage.hpp": "class Layout;"},
            "src/type/storage.hpp declares Layout of src/type/layout.hpp",
        )

    def test_sees_through_the_c_api(self):
        self.assert_refused(
            {"src/gate/frame.cpp": "auto release = tn_object_release;"},
            "calls tn_object_release of src/lifetime/references.cpp, but src/gate may not",
        )


if __name__ == "__main__":
    unittest.main()
