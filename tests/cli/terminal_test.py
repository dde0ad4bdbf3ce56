import os
import pty
import signal
import termios

from support import PATIENCE, CommandTest, plugin, read_until


class OnATerminal(CommandTest):
    def open(self, *arguments, **variables):
        self.terminal, other_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        known_leak = self.write("leaks", "leak:wcsdup\n")  # libedit never frees the names of added functions.
        environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "LC_ALL": "C.UTF-8",
                       "HOME": str(self.directory), "XDG_STATE_HOME": "",
                       "LSAN_OPTIONS": f"suppressions='{known_leak}'", **variables}
        process = self.start(*arguments, stdin=other_end, stdout=other_end, stderr=other_end, env=environment)
        os.close(other_end)
        return process

    def until(self, text):
        return read_until(self.terminal, text)

    def type(self, keys, awaited):
        """At the next prompt."""
        self.until("tenon> ")
        while termios.tcgetattr(self.terminal)[3] & termios.ICANON:  # The prompt comes first.
            os.sched_yield()
        os.write(self.terminal, keys.encode())
        return self.until(awaited)

    def test_colour_is_for_a_terminal_without_no_color(self):
        for variables, is_coloured in [({}, True), ({"NO_COLOR": "1"}, False)]:
            self.open("inspect", plugin("tally1"), **variables)
            self.assertEqual("\x1b[" in self.until("step: i64"), is_coloured)
            self.open("inspect", "none.so", **variables)
            self.assertEqual("\x1b[" in self.until("No such file"), is_coloured)

    def test_a_result_cannot_command_the_terminal(self):
        arguments = ("call", plugin("house"), "house.Part", "show", "--set", "label=a\x1b[2J\nb")
        self.open(*arguments)
        self.assertEqual(self.until("|"), "a\\x1b[2J\r\nb|")
        self.assertTrue(self.tenon(*arguments).startswith("a\x1b[2J\nb|"))

    def test_ctrl_c_only_drops_the_line_after_a_loop(self):
        self.copy("house")
        self.write("app.toml", 'plugins = ["libhouse.so"]\nloop = "a.tick"\n'
                               'objects.a = { type = "house.Part", properties.label = "once" }')
        shell = self.open("run", "app.toml", "--shell")
        self.type("nonsense", "nonsense")
        shell.send_signal(signal.SIGINT)
        self.type("call a hear 4\n", "/a hears 4")
        self.type("quit\n", "\n")
        self.assertEqual(shell.wait(PATIENCE), 0)

    def test_the_shell_completes_constructor_arguments(self):
        self.copy("survey1")
        self.open("shell")
        self.type("load libsurvey1.so\n", "loaded survey")
        self.type("new survey.Pr\t/probe po\tusb mo\tscan ga\t5\n", "\n")
        self.type("state\t/pr\t\n", "gain_ = 5")

    def test_the_shell_completes_survives_errors_and_remembers(self):
        self.copy("house")
        shell = self.open("shell")
        self.type("lo\tlibh\t\n", "loaded house 2.1")
        self.type("new house.P\t/älv lab\tö\n", "\n")
        self.type("nonsense\n", "there is no command nonsense")
        self.type("call /ä\thear_\tthis\n", "/älv hears this")
        self.type("why h\t\n", "/älv is a house.Part")
        self.assertIn("hear  hear_text", self.type("call /älv hear\t", "hear_text"))
        self.until("tenon> call /älv hear")
        shell.send_signal(signal.SIGINT)
        self.type("get /älv label\n", "ö\r\n")
        self.type("\x04", "\n")
        self.assertEqual(shell.wait(PATIENCE), 0)

        self.open("shell")
        self.type("\x1b[A", "get /älv label")
