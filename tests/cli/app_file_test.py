from support import CommandTest

START = 'plugins = ["libhouse.so"]\nmain = "a.show"\n'
OBJECT = '[objects.a]\ntype = "house.Part"\n'


class AppFile(CommandTest):
    def setUp(self):
        super().setUp()
        self.copy("house")

    def refused(self, text, *options):
        """The errors of a file, from which nothing may be created."""
        self.write("app.toml", text)
        self.assert_fails("", "run", "app.toml", *options, env={"HOUSE_TELLS_OF_CREATION": "1"})
        return self.err

    def test_values_of_every_type(self):
        self.write("app.toml", "format = 1\n" + START + OBJECT + """[objects.a.properties]
            label = "café"
            watts = 60
            level = 2.0
            mode = "full"
            spot = { y = 0.25, x = -1 }
            steps = [1, 0x10]""")
        self.assertEqual(self.tenon("run", "app.toml", env={"HOUSE_TELLS_OF_CREATION": "1"}),
                         "created\ncafé|60|2|2|house.Spot{x: -1, y: 0.25}|[1, 16]\n")

    def test_a_path_is_relative_to_the_file(self):
        path = self.write("app.toml", START + OBJECT + 'properties.label = { path = "my data.bin" }')
        self.assertTrue(self.tenon("run", path, cwd="/").startswith(f"{self.directory}/my data.bin|"))

    def test_files_as_people_save_them(self):
        (self.directory / "libhouse.so").rename(self.directory / "lib hoüse.so")
        text = "# Küche\n" + START.replace("libhouse", "lib hoüse") + OBJECT + 'properties.label = "日本"  \n\n'
        for saved in [text, text.rstrip(), text.replace("\n", "\r\n"), "\ufeff" + text, text.replace(" = ", "\t=\t")]:
            self.assertTrue(self.tenon("run", self.write("my app.toml", saved)).startswith("日本|"))
        for encoding in ["utf-16", "latin-1"]:
            self.assertRegex(self.refused(text.encode(encoding, "replace")), "app.toml:1: .*(utf|UTF)-8")

    def test_an_error_gives_the_file_the_line_the_cause_and_the_nearest_name(self):
        for lines, message in [
                ("typ = 1", "5: there is no key typ here; did you mean type?"),
                ("properties.wats = 1", "5: house.Part has no property wats; did you mean watts?"),
                ('properties.watts = "60"', "5: cannot set watts: expected f64"),
                ("properties.watts = 1,5", "5: Error while parsing"),
                ("properties.level = 301", "5: cannot set level: 301 is out of range: the maximum is 300"),
                ("properties.level = 1.5", "5: cannot set level: 1.5 does not fit i32"),
                ('properties.mode = "eko"', "5: cannot set mode: eko is not a house.Mode; use one of off, eco, full"),
                ("properties.spot = { x = 1 }", "5: cannot set spot:"),
                ("properties.label = 2026-12-26", "5: cannot set label: expected str but got a date or a time; put it in quotes"),
                ('properties.summary = ""', "5: cannot set summary: it is read-only"),
                ('properties.peer = "a"', "5: peer is a link of house.Part, not a property"),
                ("properties = 1", "5: properties is of the type integer, and must be a table"),
                ('links.per = "a"', "5: house.Part has no link per; did you mean peer?"),
                ('links.peer = "aa"', "5: there is no object aa; did you mean a?"),
                ('links.peer = "tenon"', "5: the link peer needs a house.Part, and tenon is a tenon.App"),
                ('queue = "mian"', "5: there is no queue mian; did you mean main?"),
                ('plugin = "hose"', "5: no plugin hose is loaded or in the catalogue; did you mean house?"),
                ('children.label.type = "house.Part"', "5: house.Part has a property or a link label"),
                ('plugin = ""', "5: plugin is empty"),
                ('search = []', "5: there is no key search here; it belongs above the first table"),
                ('properties.spot = { x = 1, y = "2" }', "5: cannot set spot: field y: expected f"),
                ('[[connections]]\nfrom = "a.rang"\nto = "a.x.hear"', "7: house.Part has no method x.hear"),
                ('[[connections]]\nfrom = "a.rang"\nto = "a.hear"\nqueue = "main"\nqueued = false', "9: a connection with a queue is queued"),
                ("[objects.b]", "5: the object b needs the key type"),
                ('[objects.b]\ntype = "house.Prat"', "6: there is no type house.Prat; did you mean house.Part?"),
                ('[objects.b]\ntype = "house.Part\\u0000x"', "6: a name or a path cannot hold a NUL"),
                ('[objects.b]\ntype = "house.Fitting"', "6: house.Fitting is abstract"),
                ('[objects]\nb.type = "house.Meter"\nc.type = "house.Meter"', "7: house.Meter is a singleton"),
                ('[objects."b.c"]', "5: an object's name cannot"),
                ("[objects.tenon]", "5: the object tenon is built in"),
                ("[objects.a]", "5: Error while parsing"),
                ('[queues.q]\npriority = "hihg"', "6: there is no priority hihg; did you mean high?"),
                ('[queues]\nq.target = "r"\nr.target = "q"', "7: "),
                ("[connections]", "5: connections is of the type table, and must be an array; write [[connections]]"),
                ('[[connections]]\nfrom = "a.rang"', "5: a connection needs the key to"),
                ('[[connections]]\nfrom = "a.rung"\nto = "a.hear"', "6: house.Part has no signal rung; did you mean rang?"),
                ('[[connections]]\nfrom = "a"\nto = "a.hear"', "6: expected an object, a dot and a member"),
                ('[[connections]]\nfrom = "a.rang"\nto = "a.hear_text"', "7: the signal rang is void(i32,str), and the method"),
                ('[[connections]]\nfrom = "a.notify"\nto = "a.hear_text"\ndetail = "lable"', "8: house.Part has no property lable")]:
            with self.subTest(lines):
                self.assertIn("tenon: app.toml:" + message, self.refused(START + OBJECT + lines))

    def test_mistakes_outside_objects(self):
        self.assertIn("app.toml:1: there is no key plugin here; did you mean plugins?", self.refused("plugin = []"))
        self.assertIn("app.toml:1: plugins is of the type string", self.refused('plugins = "libhouse.so"'))
        self.assertRegex(self.refused('plugins = [\n"libnone.so"]'), "app.toml:2: cannot load .*libnone.so: .*No such file")
        self.assertIn("app.toml:2: house.Part has no method sho; did you mean show?", self.refused(START.replace("show", "sho") + OBJECT))
        self.assertEqual(self.refused("format = 2\nnovelty = 1"),
                         "tenon: app.toml:1: the file is in format 2, and this version of tenon reads format 1\n")
        self.assertIn("nothing to run", self.refused("# empty"))
        self.assert_fails("cannot read none.toml: No such file", "run", "none.toml")
        self.assert_fails("cannot read .: Is a directory", "run", ".")

    def test_mistakes_in_settings(self):
        for setting, message in [("b.level=1", "there is no object b"), ("a.levl=1", "did you mean level?"),
                                 ("a.level=-1", "-1 is out of range: the minimum is 0"), ("level=1", "expected an object, a dot")]:
            self.assertRegex(self.refused(START + OBJECT, "--set", setting), "^tenon: --set: ")
            self.assertIn(message, self.err)

    def test_all_mistakes_are_given_at_once_up_to_twenty(self):
        self.assertEqual(len(self.refused(START + OBJECT + "properties = { x = 1, y = 2 }\nlinks.z = 'a'").splitlines()), 3)
        many = "".join(f"[objects.o{i}]\ntype = 'house.Part'\nlinks.peer = 'p{i}'\n" for i in range(100))
        self.assertEqual(len(self.refused(many).splitlines()), 21)

    def test_limits(self):
        self.assertIn("16 MiB at most", self.refused("#" * (16 << 20) + "\n"))
        self.assert_fails("16 MiB at most", "run", "/dev/zero")
        self.assertIn("nest 64 deep at most", self.refused("".join(
            f"[objects.a{'.children.a' * depth}]\ntype = 'T'\n" for depth in range(65))))
        for part in ["a.", '"=\\"".', "','."]:
            self.assertIn("app.toml:1: a key has 4096 parts at most", self.refused(f"[{part * 1000000}a]"))
        self.assertIn("at most", self.refused("x=" + ("{a" + ".a" * 4000 + "=") * 40 + "1" + "}" * 40))
        self.tenon("run", self.write("app.toml", START + OBJECT + f"properties.label = '{'.' * 5000}' # {'.' * 5000}"))
