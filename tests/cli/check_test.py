from support import CommandTest, plugin


class Check(CommandTest):
    def findings(self, path, *options):
        lines = self.tenon("check", path, *options, status=1).splitlines()
        for hazard, remedy in zip(lines[::2], lines[1::2]):
            self.assertRegex(hazard + remedy, "^hazard: .+  remedy: .+")
        return "\n".join(lines)

    def test_a_sound_plugin_has_no_findings(self):
        for name in ["tally1", "house", "maths1", "tidy_handler"]:
            self.assertEqual(self.tenon("check", plugin(name)), "")
            self.assertIn("found no hazard", self.err)

    def test_remarks_on_a_type_that_is_not_reloadable(self):
        self.tenon("check", plugin("house"))
        self.assertIn("note: house.Meter is not reloadable", self.err)
        self.assertNotIn("house.Part", self.err)

    def test_finds_what_a_plugin_needs_beside_it(self):
        self.copy("middle")
        self.assertIn("it needs base", self.findings("libmiddle.so"))
        self.copy("base1")
        self.tenon("check", "libmiddle.so")

    def test_finds_what_would_keep_it_mapped_once(self):
        for name, cause, remedy in [("own_thread", "imports pthread_create", "TENON_CLEANS_UP"),
                                    ("thread_local", "thread_local with a destructor", "QueueLocal"),
                                    ("nodelete", "-z nodelete", "without that")]:
            found = self.findings(plugin(name))
            self.assertEqual(found.count(cause), 1, found)
            self.assertIn(remedy, found)

    def test_survives_crashes_hangs_and_exits_and_goes_on(self):
        found = self.findings(plugin("unruly"), "--timeout", "2")
        for each in ["crashed with SIGABRT while creating a unruly.Crash",
                     "hung for 2 s while destroying a unruly.Hang",
                     "ended the process, with status 0, while creating a unruly.Leave",
                     r"cannot create unruly.Refuse: no \x1b[31mway", "still held by 1 unruly.Hoard object"]:
            self.assertEqual(found.count(each), 1, found)

    def test_a_plugin_that_does_not_load_is_a_finding(self):
        self.assertIn("threw an exception: too early", self.findings(plugin("throwing_initialiser")))
        self.assertIn("undefined symbol", self.findings(plugin("missing_symbol")))
        self.assertIn("not a Tenon plugin", self.findings(plugin("not_a_plugin")))

    def test_a_missing_file_is_an_error(self):
        self.assert_fails("No such file", "check", "libmissing.so")
