import contextlib
import os
import shutil
import signal
import subprocess

from support import CONTRACT, PATIENCE, CommandTest, plugin, read_until

TREE = """
[queues.io]
priority = "high"

[objects.wing]
type = "house.Part"
properties.talks = true
links.peer = "bell"

[objects.wing.children.lamp]
type = "house.Part"
queue = "io"
properties.talks = true

[objects.bell]
type = "house.Part"
properties.talks = true
links.peer = "/wing"
"""
STARTS = "start /wing/lamp peer= queue=io\nstart /wing peer=/bell queue=Q\nstart /bell peer=/wing queue=Q\n"
STOPS = "stop /bell\nstop /wing\nstop /wing/lamp on its queue\n"


class Run(CommandTest):
    def app(self, text):
        self.copy("house")
        return self.write("app.toml", 'plugins = ["libhouse.so"]\n' + text)

    def between_start_and_stop(self, text):
        self.assertRegex(text, "^" + STARTS.replace("Q", ".*"))
        self.assertTrue(text.endswith(STOPS), text)
        return text.splitlines()[3:-3]

    def test_the_contract_from_any_directory(self):
        self.copy("tally1")
        path = self.write("app.toml", (CONTRACT / "app.toml").read_text())
        self.assertEqual(self.tenon("run", "app.toml"), "1.0.0 counts 7\n")
        self.assertEqual(self.err, "")
        self.assertEqual(self.tenon("run", path, "--set", "tally.count=9", cwd="/"), "1.0.0 counts 9\n")

    def test_connects_a_signal_of_an_interface(self):
        self.copy("latch1", "hatch1")
        self.write("app.toml", """
plugins = ["liblatch1.so", "libhatch1.so"]
main = "button.click"
objects.button.type = "door.Button"
objects.hatch.type = "door.Hatch"
connections = [{ from = "button.clicked", to = "hatch.creak" }]
""")
        self.assertEqual(self.tenon("run", "app.toml"), "creak\n")

    def test_objects_start_once_all_is_in_place_and_stop_in_reverse(self):
        self.tenon("run", self.app('main = "bell.ring"\n' + TREE + """
            [[connections]]
            from = "bell.rang"
            to = "wing.hear"
            after = true
            [[connections]]
            from = "bell.rang"
            to = "bell.hear"
            """))
        self.assertEqual(self.between_start_and_stop(self.out), ["/bell hears 3", "/wing hears 3"])

    def test_queued_deliveries_arrive_before_the_shutdown(self):
        for target, heard in [("wing/lamp", "/wing/lamp hears 3 on its queue"), ("wing", "/wing hears 3")]:
            self.tenon("run", self.app(f"""main = "bell.ring"
                connections = [{{ from = "bell.rang", to = "{target}.hear", queued = true }}]""" + TREE))
            self.assertEqual(self.between_start_and_stop(self.out), [heard])

    def test_a_chain_of_queued_work_ends_before_the_stop_and_its_error_counts(self):
        self.tenon("run", self.app("""main = "a.ring"
            objects.a = { type = "house.Part", properties = { talks = true, level = 200 } }
            connections = [{ from = "a.rang", to = "a.count_down", queued = true }]"""), status=1)
        self.assertTrue(self.out.endswith("2\n1\nstop /a\n"), self.out)
        self.assertIn("lift-off", self.err)

    def test_a_stop_hook_that_fails_runs_once_and_counts(self):
        self.tenon("run", self.app('main = "bell.ring"' + TREE), "--set", "wing.label=stubborn", status=1)
        self.assertEqual(self.between_start_and_stop(self.out), [])
        self.assertEqual(self.err.count("it will not stop"), 1)

    def test_another_signal_ends_a_process_that_is_stuck(self):
        process = self.start("run", self.app(TREE), "--shell", bufsize=0)
        process.stdin.write(b"call bell hang\n")
        read_until(process.stdout.fileno(), "hanging")
        for _ in range(PATIENCE * 10):
            process.send_signal(signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.1)
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)

    def test_without_main_it_serves_until_a_signal(self):
        for number in [signal.SIGINT, signal.SIGTERM]:
            process = self.start("run", self.app(TREE))
            started = read_until(process.stdout.fileno(), "start /bell")
            process.send_signal(number)
            rest = process.communicate(timeout=PATIENCE)[0].decode()
            self.assertEqual(self.between_start_and_stop(started + rest), [])
            self.assertEqual(process.returncode, 0)

    def test_a_signal_during_loop_ends_in_order_with_a_shell_too(self):
        for number in [signal.SIGINT, signal.SIGTERM]:
            process = self.start("run", self.app('loop = "bell.tick"' + TREE), "--shell")
            read_until(process.stdout.fileno(), "ticking\n")
            process.send_signal(number)
            self.assertEqual(process.wait(PATIENCE), 128 + number)
            self.assertEqual(process.stdout.read().decode(), STOPS)

    def test_a_signal_during_main_ends_in_order_once_main_returns(self):
        process = self.start("run", self.app('main = "bell.await_input"\nloop = "bell.tick"' + TREE))
        read_until(process.stdout.fileno(), "waiting\n")
        process.terminate()
        read_until(process.stderr.fileno(), "for main to return")
        self.assertEqual(process.communicate(timeout=PATIENCE)[0].decode(), "done\n" + STOPS)
        self.assertEqual(process.returncode, 128 + signal.SIGTERM)

    def test_one_signal_ends_a_main_that_never_returns(self):
        process = self.start("run", self.app('main = "bell.hang"' + TREE))
        read_until(process.stdout.fileno(), "hanging\n")
        process.terminate()
        self.assertEqual(process.wait(PATIENCE), -signal.SIGTERM)
        self.assertIn(b"no stop hook has run", process.stderr.read())

    def test_an_object_chooses_the_exit_status(self):
        path = self.app('main = "a.leave"\nobjects.a.type = "house.Part"')
        for level, status in [(0, 0), (42, 42), (256, 255)]:
            self.tenon("run", path, "--set", f"a.level={level}", status=status)
        self.tenon("run", self.app("""main = "a.ring"
            objects.a.type = "house.Part"
            connections = [{ from = "a.rang", to = "tenon.exit" }]"""), status=3)

    def test_set_overrides_properties_and_links(self):
        self.tenon("run", self.app('main = "bell.show"' + TREE), "--set", "wing.peer=wing/lamp",
                   "--set", "bell.peer=none", "--set", "/bell.label=a.b=c", "--set", "wing/lamp.talks=no")
        self.assertRegex(self.out, r"^start /wing peer=/wing/lamp .*\nstart /bell peer= .*\na.b=c\|")

    def test_what_an_object_refuses_stops_those_that_have_started(self):
        path = self.app(TREE)
        self.tenon("run", path, "--set", "bell.label=broken", status=1)
        self.assertRegex(self.err, "app.toml:16: cannot start a house.Part: the fuse has blown")
        self.assertTrue(self.out.endswith("stop /wing\nstop /wing/lamp on its queue\n"), self.out)
        self.assert_fails("that label is rude", "run", path, "--set", "bell.label=bad")

    def test_main_takes_no_arguments(self):
        self.copy("tally1")
        self.assert_fails("main takes no arguments", "run", self.write("app.toml", """
            plugins = ["libtally1.so"]
            main = "t.add"
            objects.t.type = "demo.Tally" """))

    def test_a_shell_takes_the_place_of_serving(self):
        self.tenon("run", self.app(TREE), "--shell", input="call lamp hear 1\nget /wing peer\n")
        self.assertEqual(self.between_start_and_stop(self.out), ["/wing/lamp hears 1 on its queue", "/bell"])

    def test_watch_reloads_plugins_that_were_found_by_a_search(self):
        self.copy("tally1", "tally2")
        (self.directory / "found").mkdir()
        os.rename(self.directory / "libtally1.so", self.directory / "found/libtally.so")
        process = self.start("run", "--watch", "--shell", self.write("app.toml", """
            search = ["found"]
            """), bufsize=0)
        process.stdin.write(b"new demo.Tally t count=5\ncall t describe\n")
        read_until(process.stdout.fileno(), "1.0.0 counts 5\n")
        os.rename(self.directory / "libtally2.so", self.directory / "found/libtally.so")
        read_until(process.stderr.fileno(), "reloaded tally from 1.0.0 to 2.0.0")
        self.assertEqual(process.communicate(b"call t describe\n", timeout=PATIENCE)[0], b"2.0.0 counts 5\n")


class Loop(CommandTest):
    def app(self, loop):
        shutil.copy(plugin("daemon1"), self.directory / "libdaemon.so")
        return self.write("app.toml", f'plugins = ["libdaemon.so"]\nloop = "{loop}"\n'
                                      '[objects.game]\ntype = "daemon.Game"\n[objects.log]\ntype = "daemon.Log"\n')

    def test_runs_until_it_returns_false_and_is_reloaded_between_calls(self):
        process = self.start("run", self.app("game.frame"), "--watch")
        read_until(process.stdout.fileno(), "frame of version 1\n" * 3)
        os.rename(shutil.copy(plugin("daemon2"), self.directory / "new"), self.directory / "libdaemon.so")
        out, err = process.communicate(timeout=PATIENCE)
        self.assertEqual((process.returncode, out.decode()), (0, "frame of version 2\n" * 3))
        self.assertIn("reloaded daemon from 1 to 2", err.decode())

    def test_ends_cleanly_on_a_signal(self):
        process = self.start("run", self.app("game.frame"))
        read_until(process.stdout.fileno(), "frame of version 1\n")
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_must_return_a_bool(self):
        self.assert_fails("app.toml:2: loop takes no arguments and returns a bool", "run", self.app("log.version"))
