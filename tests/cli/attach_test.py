"""`tenon run --listen` and `tenon attach` on a Unix socket, and isolated plugins in app files."""
import json
import os
import signal
import subprocess
import unittest

from support import PATIENCE, TENON, CommandTest, read_until

APP = """
{key} = ["libstation1.so"]

[queues.work]

[objects.pier]
type = "test.Weather"
queue = "work"
properties = {{ name = "pier" }}
links = {{ next = "hill" }}

[objects.hill]
type = "test.Weather"
"""


class Attach(CommandTest):
    key = "plugins"

    def setUp(self):
        super().setUp()
        self.copy("station1", "station2")
        self.write("app.toml", APP.format(key=self.key))
        self.app = self.listen()

    def listen(self):
        app = self.start("run", "app.toml", "--listen", "unix:app.socket")
        read_until(app.stderr.fileno(), "listening at unix:app.socket\n")
        return app

    def attach(self, script, **options):
        return self.tenon("attach", "unix:app.socket", input=script, **options)

    def test_gives_the_whole_shell(self):
        self.assertEqual(self.attach("tree"), "/: tenon.Object\n  hill: test.Weather\n"
                         "  pier: test.Weather\n    next -> /hill\n  tenon: tenon.App\n")
        self.assertEqual(self.attach("set hill name top\ncall hill add 4\nget hill"),
                         "4\ncount = 4\nforwards = false\nname = top\nnext = \n")
        self.assertIn("count_ = 4\n", self.attach("state hill"))
        self.assertEqual(self.attach("call pier is_on_its_queue"), "true\n")
        self.assertIn("test.Weather (station)\n", self.attach("types"))
        self.assertIn("station 1 is held by 2 test.Weather objects\n/hill is a test.Weather\n",
                      self.attach("why station"))
        self.assertEqual(self.attach("new test.Weather hill/top name=peak next=pier\nget top next\n"
                                     "call top how_many"), "/pier\n3\n")
        self.assertEqual(self.attach("stop top\nstart top\ndelete top\ntree hill"), "/hill: test.Weather\n")
        self.attach("call hill ad 1", status=1)
        self.assertIn("did you mean add", self.err)

    def test_reloads_a_file_named_from_its_own_directory(self):
        (self.directory / "elsewhere").mkdir()
        self.assertEqual(self.tenon("attach", "unix:../app.socket", cwd=self.directory / "elsewhere",
                                    input="call pier add 3\nreload station ../libstation2.so\n"
                                          "call pier version\nget pier count"), "3\n2\n3\n")

    def test_status_shows_plugins_queues_and_reloads(self):
        self.attach("reload station libstation2.so")
        status = json.loads(self.attach("status json"))
        [code] = status["plugins"][0]["generations"]
        self.assertEqual((code["version"], code["objects"], code["isolated"]),
                         ("2", {"test.Weather": 2}, self.key == "isolated"))
        self.assertIn(("work", 1), [(each["label"], each["objects"]) for each in status["queues"]])
        [reload] = status["reloads"]
        self.assertTrue(reload["succeeded"])
        self.assertGreater(reload["pause"], 0)
        self.assertRegex(self.attach("status"), r"(?s)version 2, current.*: 2 test.Weather\n.*"
                                                r"work: 1 object, 0 tasks waiting.*paused \d")

    def test_follows_a_signal_until_the_app_ends(self):
        follower = self.start("attach", "unix:app.socket")
        follower.stdin.write(b"follow pier added\nget pier name\n")
        follower.stdin.close()
        read_until(follower.stdout.fileno(), "pier\n")
        self.attach("call pier flood 2")
        self.assertEqual(read_until(follower.stdout.fileno(), " 2\n"), "/pier.added 1\n/pier.added 2\n")
        self.app.terminate()
        self.assertEqual(self.app.wait(PATIENCE), 0)
        self.assertEqual(follower.wait(PATIENCE), 1)
        self.assertIn(b"the connection has been lost", follower.stderr.read())
        self.assertFalse((self.directory / "app.socket").exists())

    def test_connects_and_disconnects_in_the_app(self):
        self.attach("connect pier added hill add")
        self.assertEqual(self.attach("call pier flood 2\nget hill count"), "3\n")
        self.assertEqual(self.attach("disconnect pier added hill add\ncall pier flood 2\nget hill count"), "3\n")
        self.attach("connect pier added hill add queued\ncall pier flood 1")
        self.assertEqual(self.attach("get hill count\ndisconnect pier added hill add"), "8\n")
        self.attach("disconnect pier added hill add", status=1)
        self.assertIn("is not connected to the method add", self.err)

    def test_why_remembers_an_unloaded_plugin(self):
        self.attach("unload station")
        self.assertIn("is held by 2 test.Weather objects", self.attach("why station"))

    def test_replaces_the_socket_of_an_app_that_was_killed(self):
        self.assert_fails("another process listens there", "run", "app.toml", "--listen", "unix:app.socket")
        self.app.kill()
        self.app.wait()
        self.assert_fails("nothing listens there", "attach", "unix:app.socket")
        self.listen()
        self.assertEqual(self.attach("get pier name"), "pier\n")


class AttachToIsolated(Attach):
    key = "isolated"

    def test_a_crash_leaves_the_app_running(self):
        self.attach(f"call pier crash {int(signal.SIGABRT)}", status=1)
        self.assertIn("plugin station crashed with SIGABRT", self.err)
        self.assertIn("next -> (out of reach)", self.attach("tree"))
        self.assertEqual(self.attach("delete pier\nnew test.Weather pier\ncall pier add 1"), "1\n")

    def test_revives_an_object_with_the_files_settings_and_the_given_ones(self):
        self.attach("revive pier", status=1)
        self.assertIn("it has not died", self.err)
        self.attach(f"call pier crash {int(signal.SIGABRT)}", status=1)
        self.attach("revive pier count=4", status=1)
        self.assertIn("has no argument, writable property or link count", self.err)
        self.assertEqual(self.attach("revive hill name=top\nrevive pier forwards=on\nget pier\nget hill name"),
                         "count = 0\nforwards = true\nname = pier\nnext = /hill\ntop\n")


class DuringMain(CommandTest):
    def listen(self, *options):
        self.copy("house")
        self.write("app.toml", 'plugins = ["libhouse.so"]\nmain = "a.await_input"\nobjects.a.type = "house.Part"')
        app = self.start("run", "app.toml", "--listen", "unix:app.socket", *options)
        read_until(app.stdout.fileno(), "waiting\n")
        return app

    def test_requests_wait_for_main(self):
        app = self.listen("--shell")
        self.tenon("attach", "unix:app.socket", "--timeout", "1", input="call a hear 1", status=1)
        app.stdin.write(b"\n")
        app.stdin.flush()
        self.tenon("attach", "unix:app.socket", input="call a hear 2")
        out, err = app.communicate(timeout=PATIENCE)
        self.assertEqual(out, b"done\n/a hears 2\n")
        self.assertIn(b"give --concurrent", err)

    def test_a_waiting_request_does_not_keep_the_app_from_ending(self):
        app = self.listen()
        self.tenon("attach", "unix:app.socket", "--timeout", "1", input="call a hear 1", status=1)
        self.assertEqual(app.communicate(timeout=PATIENCE)[0], b"done\n")
        self.assertEqual(app.returncode, 0)

    def test_concurrent_requests_do_not_wait(self):
        app = self.listen("--concurrent")
        self.tenon("attach", "unix:app.socket", input="call a hear 1")
        self.assertRegex(app.communicate(timeout=PATIENCE)[0], b"^/a hears 1.*\ndone\n$")


class Strangers(CommandTest):
    def setUp(self):
        super().setUp()
        self.copy("station1")
        self.write("app.toml", APP.format(key="plugins"))
        app = self.start("run", "app.toml", "--listen", "unix:app.socket")
        read_until(app.stderr.fileno(), "listening at unix:app.socket\n")

    def run_client(self, *arguments, **options):
        return subprocess.run([os.environ["SCHEMA_CLIENT"], "unix:app.socket", *arguments], text=True,
                              cwd=self.directory, capture_output=True, timeout=PATIENCE, check=False, **options)

    def test_a_client_made_from_the_schema_alone_makes_a_call(self):
        self.assertEqual(self.run_client("/pier", "add", "42").stdout, "42\n")

    def test_too_many_running_requests_are_refused(self):
        self.assertIn("512 requests running at most", self.run_client("/pier", "nap", "2", "3000").stdout)

    @unittest.skipUnless(os.geteuid() == 0, "only root can act as another user")
    def test_another_user_is_refused(self):
        # The capability lets the user reach the programs, and the socket in spite of its mode.
        as_another = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups",
                      "--inh-caps=+dac_override", "--ambient-caps=+dac_override"]
        for program, message in (([TENON, "attach", "unix:app.socket"], "belongs to another user"),
                                 ([os.environ["SCHEMA_CLIENT"], "unix:app.socket", "/pier", "add", "1"],
                                  "disconnected")):
            done = subprocess.run(as_another + program, cwd=self.directory, capture_output=True, text=True,
                                  input="call pier add 1", timeout=PATIENCE, check=False)
            self.assertNotEqual(done.returncode, 0)
            self.assertIn(message, done.stderr)
        self.assertEqual(self.tenon("attach", "unix:app.socket", input="get pier count"), "0\n")


class AppFiles(CommandTest):
    def test_connects_to_and_from_another_apps_objects(self):
        self.copy("station1")
        self.write("far.toml", APP.format(key="plugins"))
        far = self.start("run", "far.toml", "--listen", "unix:far.socket")
        self.write("near.toml", """
            plugins = ["libstation1.so"]
            remotes.far.address = "unix:far.socket"
            objects.pier = { remote = "far", path = "/pier" }
            objects.hill = { remote = "far", path = "/hill" }
            objects.own.type = "test.Weather"
            connections = [{ from = "pier.added", to = "own.add" }, { from = "own.added", to = "hill.add" }]""")
        self.assertEqual(self.tenon("run", str(self.directory / "near.toml"), "--shell", cwd="/",
                                    input="call /pier add 5\nget /own count\nget /hill count"), "5\n5\n5\n")
        self.assertIsNone(far.poll())

    def test_mistakes_are_named(self):
        for text, message in (
                ('objects.x = { remote = "fra", path = "/" }\nremotes.far.address = "unix:s"', "did you mean far"),
                ('objects.x = { remote = "far" }\nremotes.far.address = "unix:s"', "needs the key path"),
                ('objects.x = { remote = "far", path = "/", type = "T" }\nremotes.far.address = "unix:s"',
                 "only the keys remote and path, not type"),
                ('remotes.far = { address = "tcp:localhost:1" }', "app.toml:1: cannot connect to tcp:localhost:1: TCP needs TLS"),
                ('remotes.far = { address = "unix:s", timeout = 0.1 }', "nothing listens there"),
                ('isolated_timeout = "long"', "must be a number of seconds")):
            self.write("app.toml", text)
            self.assert_fails(message, "run", "app.toml")
