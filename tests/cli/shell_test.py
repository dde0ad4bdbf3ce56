import signal

from support import CONTRACT, PATIENCE, CommandTest, read_until


class Script(CommandTest):
    def setUp(self):
        super().setUp()
        self.copy("tally1", "tally2", "house")

    def shell(self, script, **options):
        return self.tenon("shell", input=script, **options)

    def test_the_contract_however_it_was_saved(self):
        script = (CONTRACT / "shell.txt").read_text()
        for saved in [script, "\ufeff" + script.replace("\n", " \r\n\r\n"), script.rstrip()]:
            self.assertEqual(self.shell(saved), (CONTRACT / "shell.expected").read_text())
            self.assertRegex(self.err, "reloaded tally from 1.0.0 to 2.0.0.*\nunloaded tally; it is unmapped\n$")

    def test_reloads_several_plugins_at_once(self):
        self.copy("device1", "valve1", "device2", "valve2")
        script = ("load libdevice1.so\nload libvalve1.so\nnew plant.Valve v\ncall v valve_reads /v\n"
                  "reload device libdevice2.so and valve libvalve2.so\ncall v valve_reads /v\n")
        self.assertRegex(self.shell(script), "7\n.*seven")
        self.assertIn("reloaded device from 1 to 2 and valve from 1 to 2", self.err)

    def test_stops_at_the_first_error(self):
        self.assertEqual(self.shell("load libtally1.so\nnew demo.Tally t\n\ncall t add 1\ncall t add -1\ncall t add 1\n", status=1), "1\n")
        self.assertIn("tenon: line 5: times is negative", self.err)

    def test_a_line_has_a_limit(self):
        self.shell("#" * (16 << 20) + "#\n", status=1)
        self.assertIn("a line has 16 MiB at most", self.err)

    def test_errors_name_their_cause(self):
        for line, message in [("lod x", "no command lod; did you mean load?"), ("load", "usage: load FILE"),
                              ("get a b c", "usage: get PATH [PROPERTY]"), ("load libnone.so", "No such file"),
                              ("new Part b", "did you mean house.Part?"), ("new house.Part a", "child of that name"),
                              ("new house.Part /x/y", "x"), ("new house.Part b level", "expected NAME=VALUE"),
                              ("get /b label", "b"), ("get a lable", "did you mean label?"),
                              ("set a level many", "cannot set level: expected i32"), ("call a 'show", "a quote is not closed"),
                              ("set a label x\\", "cannot continue"), ("# a\rget a", "holds a CR"), ("call a x.show", "no method x.show"),
                              ("reload hose", "did you mean house?"), ("reload house libtally1.so", "another plugin"),
                              ("why tally", "no plugin tally"), ("delete /", "cannot be deleted"), ("types Nothing", "no type Nothing")]:
            with self.subTest(line):
                self.assert_fails(message, "shell", input=f"load libhouse.so\nnew house.Part a\n{line}\n")
                self.assertIn("tenon: line 3: ", self.err)

    def test_quotes_and_values_with_spaces(self):
        self.assertEqual(self.shell("""load libhouse.so
            new house.Part a "label=it's  é" steps=[7]
            get a label
            set a steps [1, 2] # Not "part of it.
            set a label ''
            call a show
            set a mode 2
            get a mode
            call a hear_text "# \\"x\\""
            """), "it's  é\n|0.5|0|0|house.Spot{x: 0, y: 0}|[1, 2]\nfull\n/a hears # \"x\"\n")

    def test_tree_types_and_get(self):
        self.assertEqual(self.shell("""load libhouse.so
            load libtally1.so
            new house.Part /a
            new house.Part /a/b peer=/a
            new demo.Tally /a/b/c count=4
            tree /a
            types
            types demo.Counter/1
            get c
            """), """\
/a: house.Part
  b: house.Part
    peer -> /a
    c: demo.Tally
demo.Tally (tally)
house.Fitting (house)
house.Meter (house)
house.Part (house)
demo.Tally (tally)
count = 4
step = 1
""")

    def test_a_path_starts_at_the_root_if_it_can(self):
        self.assertEqual(self.shell("load libhouse.so\nnew house.Part c level=1\nnew house.Part c/c\nget c level"), "1\n")

    def test_why_says_what_holds_a_plugin(self):
        self.assertEqual(self.shell("""load libtally1.so
            new demo.Tally /t
            why tally
            unload tally
            why tally
            delete /t
            why tally
            """), """\
tally 1.0.0 is held by 1 load
tally 1.0.0 is held by 1 demo.Tally object
/t is a demo.Tally
tally 1.0.0 is held by 1 demo.Tally object
/t is a demo.Tally
tally is not mapped
""")

    def test_delete_stops_the_children_too_and_says_if_it_lives_on(self):
        self.shell("""load libhouse.so
            new house.Part /a talks=on
            new house.Part /a/b talks=on
            new house.Part /c peer=a
            delete /a
            get c level""")
        self.assertTrue(self.out.endswith("stop /a/b\nstop /a\n0\n"), self.out)
        self.assertIn("/a is out of the tree, but something still holds it", self.err)

    def test_state_of_an_object_with_a_thread_is_read_while_it_is_stopped(self):
        self.copy("workshop1")
        start = "load libworkshop1.so\nnew Shift c\ncall c use\n"
        self.shell(start + "state c\n", status=1)
        self.assertIn("is running, and may change it; stop the object first", self.err)
        self.assertEqual(self.shell(start + "stop c\nstate c\nstart c\n"), "hands = [[0, Hand{}]]\n")

    def test_a_directory_is_searched(self):
        (self.directory / "libtally2.so").unlink()
        self.assertEqual(self.shell("load .\nnew demo.Tally t\ncall t describe\n"), "1.0.0 counts 0\n")

    def test_ends_on_request(self):
        self.assertIn("why PLUGIN", self.shell("help\nquit\nnonsense\n"))
        self.shell("call /tenon exit 4\nnonsense\n", status=4)
        process = self.start("shell", bufsize=0)
        process.stdin.write(b"load libhouse.so\nnew house.Part a talks=on\n")
        read_until(process.stdout.fileno(), "start /a")
        process.send_signal(signal.SIGTERM)
        read_until(process.stdout.fileno(), "stop /a\n")
        self.assertEqual(process.wait(PATIENCE), 128 + signal.SIGTERM)
