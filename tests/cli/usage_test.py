import subprocess

from support import TENON, CommandTest, plugin

COMMANDS = "new inspect check diff call ffi run shell graph".split()


class Usage(CommandTest):
    def test_help_has_examples(self):
        overview = self.tenon("--help")
        for command in COMMANDS:
            self.assertRegex(overview, f"\n  {command} ")
            self.assertRegex(self.tenon(command, "--help"), f"Examples:\n  tenon {command}")

    def test_version(self):
        self.assertRegex(self.tenon("--version"), r"^tenon \d+\.\d+\.\d+\n$")

    def test_a_mistake_in_the_command_line_exits_2(self):
        self.assert_fails("A command is required", status=2)
        self.assert_fails("there is no command inspcet; did you mean inspect?", "inspcet", status=2)
        for command in set(COMMANDS) - {"shell"}:
            self.assert_fails(f"See `tenon {command} --help`", command, status=2)
        self.assert_fails("extra", "shell", "extra", status=2)
        self.assert_fails("--jsno", "inspect", "x", "--jsno", status=2)
        self.assert_fails("--lang", "new", "x", "--lang", "rust", status=2)
        self.assert_fails("--timeout", "check", "x", "--timeout", "0", status=2)
        self.assert_fails("--timeout", "check", "x", "--timeout", "nan", status=2)
        self.assert_fails("expected OBJECT.PROPERTY=VALUE", "run", "x", "--set", "a.b", status=2)

    def test_a_result_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([TENON, "inspect", plugin("tally1")], stdout=full, stderr=subprocess.PIPE,
                                  check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"No space left", done.stderr)
