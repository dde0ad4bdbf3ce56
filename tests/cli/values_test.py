"""Records, containers, times, constructor arguments and state, in every part of the command."""
import json

from support import CommandTest, plugin

PLAN = 'plugins = ["libsurvey1.so"]\n[objects.p]\ntype = "survey.Plan"\n[objects.p.properties]\n'
PROBE = 'plugins = ["libsurvey1.so"]\nmain = "p.describe"\n[objects.p]\ntype = "survey.Probe"\n'
BAY = '{name: bay, chart: a.png, mode: scan, dwell: 2s}'
BAY_SHOWN = 'Site{name: "bay", chart: "a.png", mode: scan, dwell: 2000ms, at: none}'


class SurveyTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.copy("survey1", "survey2")

    def refused(self, text, *options):
        self.write("app.toml", text)
        self.assert_fails("", "run", "app.toml", *options)
        return self.err

    def shell(self, script, **options):
        return self.tenon("shell", input="load libsurvey1.so\n" + script, **options)


class AppValues(SurveyTest):
    def value(self, name, text, *options):
        app = self.write("app.toml", PLAN + text)
        return self.tenon("run", app, "--shell", *options, input=f"get p {name}\n", cwd="/").rstrip("\n")

    def test_every_kind_of_value(self):
        for name, text, shown in [
                ("modes", '{ -1 = "idle", 0x10 = "scan" }', "{-1: idle, 16: scan}"),
                ("modes", '[[2, "scan"]]', "{2: scan}"),
                ("grid", '[[[1, 2], "a"]]', '{[1, 2]: "a"}'),
                ("grid", '{ "[3, 4]" = "b" }', '{[3, 4]: "b"}'),
                ("allowed", '["scan", "idle"]', "[idle, scan]"),
                ("mark", '[1, { path = "m" }, [0.5, 2]]', f'[1, "{self.directory}/m", [0.5, 2]]'),
                ("goal", "7", "{i32: 7}"),
                ("goal", '{ str = "7" }', '{str: "7"}'),
                ("goal", '{ path = "g" }', f'{{str: "{self.directory}/g"}}'),
                ("goal", '{ name = "bay", chart = "a.png", mode = "scan", dwell = "2s" }', f"{{Site: {BAY_SHOWN}}}"),
                ("path", '{ Route = { name = "a", branches = [{ name = "b", branches = [] }] } }',
                 '{Route: Route{name: "a", branches: [Route{name: "b", branches: []}]}}'),
                ("pause", '"1.5s"', "1500ms"),
                ("begins", "2026-03-01T12:00:00.25-01:30", "2026-03-01T13:30:00.25Z"),
                ("begins", "2026-03-01T12:00:00.25+01:30", "2026-03-01T10:30:00.25Z"),
                ("begins", "2500-01-01T00:00:00Z", "2500-01-01T00:00:00Z"),
                ("extra", '{ a = [1, "b"], c.d = true }', '{"a": [1, "b"], "c": {"d": true}}')]:
            with self.subTest(text):
                self.assertEqual(self.value(name, f"{name} = {text}"), shown)

    def test_nested_tables_with_a_path_inside(self):
        self.assertEqual(self.value("sites", """[objects.p.properties.sites."the bay"]
            name = "a, {b}"
            chart = { path = "bay.png" }
            mode = "scan"
            dwell = "1min"
            at = { x = 1, y = 2.5 }"""),
            f'{{"the bay": Site{{name: "a, {{b}}", chart: "{self.directory}/bay.png", mode: scan, '
            'dwell: 60000ms, at: Point{x: 1, y: 2.5}}}')

    def test_set_overrides_the_file(self):
        for name, text, shown in [("sites", f"{{a: {BAY}}}", f'{{"a": {BAY_SHOWN}}}'), ("pause", "1min", "60000ms"),
                                  ("modes", "{3: scan}", "{3: scan}"), ("goal", "{str: x}", '{str: "x"}'),
                                  ("begins", "2026-03-01T12:00:00+01:00", "2026-03-01T11:00:00Z")]:
            self.assertEqual(self.value(name, "pause = 5", "--set", f"p.{name}={text}"), shown)
        self.assertIn("--set: cannot set sites: key a: field mode: scam is not",
                      self.refused(PLAN, "--set", "p.sites={a: {mode: scam}}"))

    def test_a_mistake_names_the_line_and_the_field(self):
        site = '[objects.p.properties.sites.a]\nname = "a"\nchart = "c"\nmode = "idle"\n'
        for text, message in [
                (site + 'dwell = "soon"', "9: cannot set sites: key a: field dwell: expected a duration"),
                (site + "dwel = 1", "9: cannot set sites: key a: Site has no field dwel; did you mean dwell?"),
                (site, "5: cannot set sites: key a: field dwell is missing"),
                (site + 'dwell = 1\nat.x = 1\nat.y = "2"', "11: cannot set sites: key a: field at: field y: expected f64"),
                ('allowed = [\n"idle",\n"scam"]', "7: cannot set allowed: element 1: scam is not"),
                ('modes.1 = "idle"\nmodes.x = "idle"', "6: cannot set modes: key x: expected i32"),
                ('modes = [\n[1]]', "6: cannot set modes: element 0: expected [key, value]"),
                ('mark = [1, "a", [1]]', "5: cannot set mark: element 2: expected 2 elements but got 1"),
                ("path = { x = 1, y = 2 }", "5: cannot set path: say which of Point, Route it is"),
                ("pause = { s = 1 }", "5: cannot set pause: expected duration<i64,1/1000> but got a table"),
                ("pause = 2026-03-01T12:00:00Z", "5: cannot set pause: expected duration"),
                ("begins = 2026-03-01T12:00:00", "5: cannot set begins: a time needs a date, a time of day and an offset"),
                ("begins = 2026-03-01", "5: cannot set begins: a time needs a date")]:
            with self.subTest(text):
                self.assertIn("tenon: app.toml:" + message, self.refused(PLAN + text))


class Arguments(SurveyTest):
    def test_an_app_gives_them_as_properties(self):
        app = self.write("app.toml", PROBE + 'properties = { port = "tty0", gain = 2 }')
        self.assertEqual(self.tenon("run", app, "--set", "p.mode=scan"), "tty0 at gain 2\n")
        self.assertEqual(self.tenon("run", app, "--set", "p.mode=scan", "--set", "p.port=usb", "--set", "p.gain=none"),
                         "usb at gain 1\n")

    def test_an_app_reports_each_missing_or_wrong_one_once(self):
        self.assertEqual(self.refused(PROBE + "properties.port = 1\nproperties.gian = 1"), """\
tenon: app.toml:4: survey.Probe needs the constructor argument mode, of type Mode; add it to the properties of p
tenon: app.toml:5: cannot set port: expected str but got 1
tenon: app.toml:6: survey.Probe has no property gian; did you mean gain?
""")
        self.assertIn("mode is a constructor argument of survey.Probe, not a link", self.refused(PROBE + 'links.mode = "p"'))

    def test_call_takes_them_as_settings(self):
        call = ("call", "libsurvey1.so", "survey.Probe", "mode_now", "--set", "port=a")
        self.assertEqual(self.tenon(*call, "--set", "mode=scan"), "scan\n")
        self.assert_fails("needs the argument mode", *call)
        self.assert_fails("argument mode: scam is not", *call, "--set", "mode=scam")

    def test_the_shell_takes_them_in_new(self):
        self.assertEqual(self.shell("new survey.Probe p gain=4 mode=idle port=a\ncall p describe\nget p"), "a at gain 4\nport = a\n")
        self.shell("new survey.Probe p mode=idle", status=1)
        self.assertIn("needs the argument port", self.err)

    def test_check_skips_a_type_that_needs_them(self):
        self.assertEqual(self.tenon("check", "libsurvey1.so"), "")
        self.assertIn("note: survey.Probe is not tried, because its constructor needs mode, port\n", self.err)
        self.assertNotIn("survey.Plan", self.err)


class Shell(SurveyTest):
    def test_gets_sets_and_calls(self):
        self.assertEqual(self.shell(f"""new survey.Plan p pause=1s
            set p sites {{a: {BAY}}}
            call p site_named a
            call p total '[{BAY}, {BAY_SHOWN}]'
            get p pause"""), f"{BAY_SHOWN}\n5000ms\n1000ms\n")
        self.shell("new survey.Plan p\ncall p total", status=1)
        self.assertIn("total, which is duration<i64,1/1000>(list<Site>), takes 1 argument", self.err)

    def test_state_shows_private_members_before_and_after_a_reload(self):
        self.assertEqual(self.shell(f"""new survey.Probe p port=a mode=scan
            call p visit '{BAY}'
            state p
            reload survey libsurvey2.so
            state p"""), """\
port = a
mode = scan
gain = none
mode_ = scan
gain_ = 1
visits_ = {"bay": 2000ms}
errors_ = 3
spare_ = 0
port = a
mode = scan
gain = none
mode_ = scan
gain_ = 1
visits_ = {"bay": 2000ms}
faults_ = 3
""")

    def test_a_reload_converts_records(self):
        self.assertIn("mode: scan, dwell: 2000ms, at: none, depth: none}", self.shell(
            f"new survey.Plan p 'sites={{a: {BAY}}}'\nreload survey libsurvey2.so\nget p sites"))

    def test_state_needs_a_reloadable_type(self):
        self.shell("state tenon", status=1)
        self.assertIn("tenon.App is not reloadable", self.err)


class Inspect(SurveyTest):
    def test_shows_arguments_members_statics_and_boxes(self):
        self.assertIn("""\
  type survey.Probe [reloadable]
    argument port: str
    argument mode: Mode
    argument gain: opt<i32>
""", self.tenon("inspect", plugin("survey2")))
        for lines in ["    member visits_: map<str,duration<i64,1/1000>> [carried]\n", "    member log_ [kept]\n",
                      "    member scratch_ [fresh]\n", "    member errors_ [renamed to faults_]\n",
                      "    member spare_ [dropped]\n", "\n  static probes_made: i32 [carried]\n  box survey.Sample/1\n"]:
            self.assertIn(lines, self.out)
        self.assertNotIn("member sites", self.out)

    def test_shows_initial_values(self):
        self.assertIn("    member laps: f64 [carried, initially 2.5]\n", self.tenon("inspect", plugin("survey1")))

    def test_spells_out_each_record_and_enum_once(self):
        self.tenon("inspect", plugin("survey1"))
        for lines in ["    method site_named: Site(str)\n", "    property goal: variant<i32,str,Site> [stored",
                      "    property mark: tuple<i32,str,array<f64,2>> [stored", "  enum Mode\n    idle = 0\n    scan = 1\n",
                      "  record Route\n    name: str\n    branches: list<Route>\n", "    at: opt<Point>\n"]:
            self.assertEqual(self.out.count(lines), 1, lines + self.out)

    def test_json(self):
        [survey] = json.loads(self.tenon("inspect", "--json", plugin("survey2")))
        [probe] = [each for each in survey["types"] if each["name"] == "survey.Probe"]
        self.assertEqual(probe["arguments"][1], {"name": "mode", "signature": "enum<Mode>:i32{idle=0,warm=1,scan=2,...}"})
        self.assertEqual({each["name"]: each["reload"] for each in probe["members"]},
                         {"port": "fresh", "mode_": "carried", "gain_": "carried", "visits_": "carried",
                          "log_": "kept", "scratch_": "fresh", "faults_": "carried"})
        self.assertEqual((probe["dropped"], probe["renamed"]), (["spare_"], [{"from": "errors_", "to": "faults_"}]))
        self.assertEqual(survey["statics"]["members"], [{"name": "probes_made", "reload": "carried", "signature": "i32"}])
        self.assertNotIn("probes_made", json.dumps(survey["types"]))
        self.assertEqual([each["name"] for each in survey["boxes"]], ["survey.Sample/1"])

    def test_diff_says_what_happens_to_each_member(self):
        self.tenon("diff", plugin("survey1"), plugin("survey2"))
        for line in ["member errors_ is renamed to faults_", "member spare_ is dropped", "member log_ is kept",
                     "property sites is converted"]:
            self.assertIn(line, self.out)
        self.assertRegex(self.tenon("diff", plugin("survey2"), plugin("survey1"), status=1), "breaks .*faults_")
