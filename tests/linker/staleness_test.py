"""New code never runs with something of the old, and nothing is unmapped that may still be used."""
from workbench import Workbench, use

REPLACE = 'int replace(void) { return rename("next/libleaf.so", "libleaf.so"); }'
SHARED = 'struct [[gnu::visibility("default")]] Shared { static int& count() { static int one[%d]; return one[0]; } };'


class Libraries(Workbench):
    def two_levels(self, next_value, *flags):
        self.library("libleaf.so", "int leaf(void) { return 1; }", *flags)
        self.library("next/libleaf.so", f"int leaf(void) {{ return {next_value}; }}", *flags)
        self.library("libengine.so", "int leaf(void); int engine(void) { return leaf(); }", "libleaf.so", "-Wl,-rpath,$ORIGIN")
        self.plugin("libp.so", "return replace(), engine();", "libengine.so", "-Wl,-rpath,$ORIGIN", before="int engine(void);" + REPLACE)

    def test_one_that_is_rebuilt_at_any_depth_is_refused_by_name(self):
        for flags in [[], ["-Wl,--build-id=none"]]:
            self.two_levels(2, *flags)
            self.assert_refused("libleaf.so: it has been rebuilt", *use("libp.so"), "reload p")

    def test_one_that_is_rebuilt_to_the_same_code_is_accepted(self):
        self.two_levels(1)
        self.assertEqual(self.shell(*use("libp.so"), "reload p", "call p probe"), ["1", "1"])

    def test_two_plugins_share_a_soname_only_if_it_is_one_library(self):
        for name, value in [("a", 1), ("b", 1), ("c", 2)]:
            self.library(f"{name}/libengine.so", f"int engine(void) {{ return {value}; }}")
            self.plugin(f"{name}/libp.so", "return engine();", f"{name}/libengine.so", "-Wl,-rpath,$ORIGIN",
                        before="int engine(void);", name=name)
        self.assert_refused("another library called libengine.so is mapped, from .*/a/",
                            *use("a/libp.so", "a"), *use("b/libp.so", "b"), "load c/libp.so")

    def test_one_that_calls_into_the_plugin_would_call_old_code(self):
        self.library("libengine.so", "int probe(void); int engine(void) { return probe(); }")
        self.plugin("libp.so", "return getenv(\"NEVER\") ? engine() : 0;", "libengine.so", "-Wl,-rpath,$ORIGIN", before="int engine(void);")
        self.assert_refused("it calls the plugin's function probe", "load libp.so", "reload p")


class Variables(Workbench):
    def test_a_plain_build_has_its_own_constants_and_statics(self):
        for version in [1, 2]:
            self.plugin(f"libp{version}.so", "return Table::values[index] * 10 + calls();", language="c++", package="tenon", before=f"""
                struct Table {{ static constexpr int values[] = {{{version}, {version}}}; }};
                inline int calls() {{ static int count = 2 * {version}; return count; }}
                int index_of_value; \n#define index index_of_value""")
        self.assertEqual(self.shell(*use("libp1.so"), "reload p libp2.so", "call p probe"), ["12", "24"])

    def test_plugins_share_what_asks_for_default_visibility(self):
        for name, size in [("a", 1), ("b", 1), ("c", 2)]:
            self.plugin(f"lib{name}.so", "return ++Shared::count();", before=SHARED % size, name=name, language="c++")
        both = [*use("liba.so", "a"), *use("libb.so", "b")]
        self.assertEqual(self.shell(*both, "reload a", "call a probe", "call b probe"), ["1", "2", "3", "4"])
        self.assert_refused("shares the variable Shared::count..::one with plugin a, and gives it 8 bytes", *both, "load libc.so")
        self.assert_refused("which has had a new one since it was reloaded", "load liba.so", "reload a", "load libb.so")


class StayingMapped(Workbench):
    def unloaded(self, body, before="", **options):
        self.plugin("libp.so", body, before=before, **options)
        self.shell(*use("libp.so"), "delete p", "unload p")
        return self.err

    def test_ordinary_standard_code_is_unmapped(self):
        self.assertIn("it is unmapped", self.unloaded(
            """std::ostringstream out; std::mutex mutex; const std::lock_guard lock(mutex);
               out << std::to_string(1) << std::make_shared<int>(2) << std::filesystem::current_path();
               return std::regex_search(out.str(), std::regex("1"));""", language="c++",
            before="".join(f"#include <{each}>\n" for each in ["filesystem", "memory", "mutex", "regex", "sstream"])))

    def test_what_the_c_library_keeps_is_not(self):
        for body, cause in [('static char text[] = "A=b"; return putenv(text);', "imports putenv"),
                            ("return on_exit(leave, 0);", "imports on_exit"),
                            ("static char room[99]; return setvbuf(stdout, room, _IOFBF, 99);", "imports setvbuf")]:
            self.assertIn(cause, self.unloaded(body, "static void leave(int status, void* data) { (void)status, (void)data; }"))

    def test_a_plugin_can_ask_for_it(self):
        self.assertIn("it says TENON_STAYS_MAPPED", self.unloaded("return 0;", "TN_STAYS_MAPPED();"))

    def test_five_thousand_reloads_need_few_descriptors_and_one_sentence(self):
        self.plugin("libp.so", "return 7;", before="TN_STAYS_MAPPED();")
        printed = self.shell(*use("libp.so"), *["reload p"] * 5000, "call p probe", before=["prlimit", "--nofile=256"])
        self.assertEqual(printed, ["7", "7"])
        last = self.err.splitlines()[-1]
        self.assertIn("with 4999 earlier generations", last)
        self.assertLess(len(last), 300)
        self.assertLess(len(list(self.store.iterdir())), 600)
