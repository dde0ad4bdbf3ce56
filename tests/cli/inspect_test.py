"""inspect, diff and graph, which run no plugin's code."""
import json
import os
import shutil
import subprocess

from support import CommandTest, plugin


class Inspect(CommandTest):
    def test_shows_a_plugin(self):
        self.copy("tally1")
        self.assertEqual(self.tenon("inspect", "libtally1.so"), """\
plugin tally 1.0.0 [libtally1.so, ABI 1.1]
  type demo.Tally [reloadable]
    implements demo.Counter/1
      method add: i64(i64)
      method describe: str()
    property count: i64 [stored]
    property step: i64 [stored]
""")

    def test_shows_every_kind_of_member(self):
        self.tenon("inspect", *map(plugin, ["house", "maths1", "middle", "heir", "own_thread"]))
        for line in ["property watts: f64 [stored, default 0.5]\n        What it draws.",
                     "property level: i32 [stored, minimum 0, maximum 300]", "summary: str [read-only]",
                     "link peer: house.Part", "signal rang: void(i32,str)", "hooks start, stop",
                     "type house.Meter [singleton]", "helper maths.refuse: noreturn(int)",
                     "needs base >=1.2 <2", "extends node.base", "hazard: it imports pthread_create"]:
            self.assertIn(line, self.out)

    def test_shows_an_interfaces_signals_in_its_implementers(self):
        self.tenon("inspect", plugin("hatch1"), plugin("latch1"))
        self.assertIn("    extends tenon.Interface\n    signal clicked: void()\n", self.out)
        self.assertIn("    implements door.Clicker/1\n      signal clicked: void()\n", self.out)
        self.assertNotIn("signal", self.tenon("inspect", plugin("hatch1")).replace(plugin("hatch1"), ""))

    def test_json(self):
        [house] = json.loads(self.tenon("inspect", "--json", plugin("house")))
        self.assertEqual((house["name"], house["version"], house["abi"]), ("house", "2.1", "1.1"))
        [part] = [each for each in house["types"] if each["name"] == "house.Part"]
        self.assertEqual(part["description"], "A part of the house.")
        self.assertIn({"name": "watts", "signature": "f64", "description": "What it draws.", "readable": True,
                       "writable": True, "stored": True, "member": "watts", "default": "0.5"}, part["properties"])
        self.assertEqual(part["links"], [{"name": "peer", "target": "house.Part", "description": "", "weak": False}])

    def test_runs_no_code(self):
        self.assertIn("plugin ", self.tenon("inspect", plugin("throwing_initialiser")))

    def test_a_directory_gives_its_plugins_and_names_the_broken_ones(self):
        self.copy("tally1", "house", "not_a_plugin")
        self.write("notes.txt", "")
        self.assertEqual([each["name"] for each in json.loads(self.tenon("inspect", "--json", "."))], ["house", "tally"])
        self.write("libcut.so", (self.directory / "libhouse.so").read_bytes()[:5000])
        self.assertEqual(len(json.loads(self.tenon("inspect", "--json", ".", status=1))), 2)
        self.assertIn("libcut.so", self.err)

    def test_refuses_what_is_no_plugin(self):
        self.assert_fails("No such file", "inspect", "[missing].so")
        self.assertIn("read [missing].so", self.err)
        self.assert_fails("not a Tenon plugin", "inspect", plugin("not_a_plugin"))

    def test_a_plugins_texts_stay_text(self):
        self.assertIn(r"café \x1b]0;title\x07\nline \xff \x9b \u202e\u202c end\xe2", self.tenon("inspect", plugin("unruly")))
        self.assertTrue(self.tenon("inspect", "--json", plugin("unruly")).isascii())
        [unruly] = json.loads(self.out)
        self.assertEqual(unruly["version"], '1"\\')
        self.assertIn("café \x1b]0;title\a\nline \ufffd \x9b \u202e\u202c end\ufffd",
                      [each["description"] for each in unruly["types"]])


class Diff(CommandTest):
    def test_says_that_a_successor_fits(self):
        self.assertEqual(self.tenon("diff", plugin("tally1"), plugin("tally2")),
                         "tally 2.0.0 can replace tally 1.0.0 live\n")
        self.assertRegex(self.tenon("diff", plugin("tally1"), plugin("extra_method")), r"ok +demo.Tally: method .* is new")

    def test_exits_1_for_one_that_does_not(self):
        self.tenon("diff", plugin("tally1"), plugin("retyped_property"), status=1)
        self.assertRegex(self.out, r"breaks  demo.Tally: stored property demo.Tally.step cannot be converted: i64 cannot become bool.*\n.* cannot replace")

    def test_compares_several_plugins_as_one_reload(self):
        self.tenon("diff", plugin("device1"), plugin("device2"), status=1)
        self.tenon("diff", *map(plugin, ["device1", "device2", "gauge1", "gauge2"]))
        self.assertIn("can replace", self.out)

    def test_refuses_a_bad_file(self):
        self.assert_fails("cannot read", "diff", plugin("tally1"), self.write("libtext.so", "text"))


class Graph(CommandTest):
    def drawn(self, *paths):
        """The texts and the edges that Graphviz itself finds."""
        if not shutil.which("dot") and not os.environ.get("TENON_STRICT"):
            self.skipTest("needs Graphviz")
        graph = json.loads(subprocess.run(["dot", "-Tjson"], input=self.tenon("graph", *paths), text=True,
                                          capture_output=True, check=True).stdout)
        text = lambda item: " ".join(each["text"] for each in item.get("_ldraw_", []) if each["op"] == "T")
        names = [text(each) for each in graph["objects"]]
        return names, {(names[each["tail"]], names[each["head"]], text(each)) for each in graph.get("edges", [])}

    def test_draws_types(self):
        _, edges = self.drawn(*map(plugin, ["tally1", "base1", "heir", "house"]))
        self.assertEqual(edges, {("demo.Tally", "demo.Counter/1", ""), ("node.heir", "node.base", ""),
                                 ("house.Part", "house.Part", "peer"), ("node.base", "node.Isbase/1", ""),
                                 ("node.heir", "node.Isheir/1", "")})

    def test_draws_an_app(self):
        _, edges = self.drawn(self.write("app.toml", """
            objects.a = { type = "T", children.b = { type = "U", links.up = "a" } }
            connections = [{ from = "a/b.done", to = "tenon.quit" }]"""))
        self.assertEqual(edges, {("a T", "b U", ""), ("b U", "a T", "up"), ("b U", "tenon tenon.App", "done calls quit")})

    def test_names_stay_text(self):
        names, _ = self.drawn(plugin("unruly"))
        self.assertIn('unruly."];x\\N&lt;', names)
        self.assertIn('unruly 1"\\', names)

    def test_refuses_bad_input(self):
        self.assert_fails("app.toml:1: there is no key object", "graph", self.write("app.toml", "[object.a]"))
        self.tenon("graph", "missing.so", status=1)
        self.assertIn("No such file", self.err)
