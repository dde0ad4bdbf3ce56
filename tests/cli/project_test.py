"""From nothing to a plugin that reloads on every rebuild."""
import re
import signal
import subprocess

from support import PATIENCE, CommandTest, read_until


class NewProject(CommandTest):
    def build(self):
        return subprocess.run(["cmake", "--build", "build", "--target", "plugin"], cwd=self.project,
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=False).returncode

    def greeting(self, process):
        word, count = re.fullmatch(r"(\w+), world \((\d+)\)\n", read_until(process.stdout.fileno(), "\n")).groups()
        self.count += 1
        self.assertEqual(int(count), self.count)
        return word

    def live_through_edits(self, language, file):
        self.tenon("new", "my-first", "--lang", language)
        self.project = self.directory / "my-first"
        for command in ["cmake -B build -DCMAKE_C_FLAGS=-Wall -DCMAKE_CXX_FLAGS=-Wall -DCMAKE_COMPILE_WARNING_AS_ERROR=ON",
                        "cmake --build build", "ctest --test-dir build --no-tests=error"]:
            subprocess.run(command.split(), cwd=self.project, check=True)
        self.tenon("check", "my-first/build/libmy-first.so")
        self.assertNotIn("hooks", self.tenon("inspect", "my-first/build/libmy-first.so"))

        process = self.start("run", "my-first/app.toml", "--watch", "--set", "greeter.period_ms=50")
        self.count = 0
        self.assertEqual(self.greeting(process), "Hello")
        source = (self.project / file).read_text()

        # One build does not compile, and one does not load.
        (self.project / file).write_text(source.replace("Hello", "Broken") + "oops")
        self.assertNotEqual(self.build(), 0)
        (self.project / file).write_text(source.replace("Hello", "Broken") + "void gone(void);\nvoid (*volatile use)(void) = gone;\n")
        self.assertEqual(self.build(), 0)
        self.assertIn("undefined symbol", read_until(process.stderr.fileno(), "gone"))

        (self.project / file).write_text(source.replace("Hello", "Welcome"))
        self.assertEqual(self.build(), 0)
        read_until(process.stderr.fileno(), "reloaded my-first")
        while (word := self.greeting(process)) != "Welcome":
            self.assertEqual(word, "Hello")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_in_cpp(self):
        self.live_through_edits("c++", "plugin.cpp")

    def test_in_c(self):
        self.live_through_edits("c", "plugin.c")

    def test_refuses_a_bad_name_and_overwrites_nothing(self):
        for name in ["", "a b", 'a"b', "é"]:
            self.assert_fails("cannot be a plugin's name", "new", name)
        self.assert_fails("No such file", "new", "missing/project")
        self.assertEqual(list(self.directory.iterdir()), [])
        (self.directory / "taken").mkdir()
        self.write("taken/app.toml", "mine")
        self.assert_fails("taken exists, and is not empty", "new", "taken")
        self.assertEqual((self.directory / "taken/app.toml").read_text(), "mine")
