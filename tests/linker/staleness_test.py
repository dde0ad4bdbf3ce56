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

    def test_one_that_reads_the_plugins_variable_would_read_the_old_one(self):
        self.library("libengine.so", "extern int level; int engine(void) { return level; }")
        self.plugin("libp.so", "return engine();", "libengine.so", "-Wl,-rpath,$ORIGIN",
                    before='int engine(void); __attribute__((visibility("default"))) int level;')
        self.assert_refused("it uses the plugin's variable level", "load libp.so", "reload p")

    def test_one_that_is_linked_by_its_path_is_checked_too(self):
        self.library("libleaf.so", "int leaf(void) { return 1; }", soname=False)
        self.library("next/libleaf.so", "int leaf(void) { return 2; }", soname=False)
        self.plugin("libp.so", "return replace(), leaf();", str(self.directory / "libleaf.so"), before="int leaf(void);" + REPLACE)
        self.assert_refused("libleaf.so: it has been rebuilt", *use("libp.so"), "reload p")

    def test_one_that_only_the_linker_can_find_is_checked_too(self):
        self.library("libleaf.so", "int leaf(void) { return 1; }")
        self.library("next/libleaf.so", "int leaf(void) { return 2; }")
        machine = self.run_program("gcc", "-print-multiarch").strip()
        for each in ["lib", "lib64", machine]:
            (self.directory / each).symlink_to(".")
        self.plugin("libp.so", "return replace(), leaf();", "libleaf.so", "-Wl,-rpath,$ORIGIN/$LIB", before="int leaf(void);" + REPLACE)
        self.assert_refused("libleaf.so: it has been rebuilt", *use("libp.so"), "reload p")

    def successors(self, source, *flags, language="c"):
        """Builds two versions of the plugin, each on a library with a soname of its own."""
        for version in [1, 2]:
            library = f"libengine{version}.so"
            self.compile(library, source, "-shared", "-fPIC", f"-DVERSION={version}", f"-Wl,-soname,{library}", *flags, language=language)
            self.plugin(f"libp{version}.so", "return engine();", library, "-Wl,-rpath,$ORIGIN", before="int engine(void);")
        return [*use("libp1.so"), "reload p libp2.so"]

    def test_a_new_soname_does_not_get_the_old_unique_symbols(self):
        source = 'inline int level = VERSION; extern "C" int engine() { return level; }'
        self.assert_refused("libengine2.so would use the unique symbol level of libengine1.so", *self.successors(source, language="c++"))
        self.assertEqual(self.shell(*self.successors(source, "-fno-gnu-unique", language="c++"), "call p probe"), ["1", "2"])

    def test_a_new_soname_cannot_register_the_same_messages(self):
        self.need("protoc", "--version")
        (self.directory / "ping.proto").write_text('syntax = "proto3";')
        self.run_program("protoc", "--cpp_out=.", "ping.proto")
        self.run_program("g++", "-c", "-fPIC", "ping.pb.cc")
        lines = self.successors("int engine(void) { return VERSION; }", "ping.pb.o", "-lprotobuf", "-lstdc++")
        self.assertEqual(self.shell(*use("libp1.so"), "reload p", "call p probe"), ["1", "1"])
        self.assert_refused("libengine2.so has the generated code of ping.proto", *lines)


class Callbacks(Workbench):
    def test_one_is_suspended_in_a_fibre_that_switches_by_longjmp(self):
        self.plugin("libp.so", """
            tn_helper* helper;
            tn_runtime_helper_of(tn_runtime_current(), (tn_fn)pause_once, &helper, NULL);
            tn_helper_callback(helper, &pointer, NULL);
            tn_helper_release(helper);
            getcontext(&context);
            context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
            makecontext(&context, run_fibre, 0);
            if (!sigsetjmp(outside, 0)) setcontext(&context);
            if (!sigsetjmp(outside, 0)) siglongjmp(inside, 1);
            return result;""", before="""
            #include <setjmp.h>
            #include <ucontext.h>
            static sigjmp_buf outside, inside; static ucontext_t context; static char stack[1 << 18];
            static tn_fn pointer; static int result;
            static int32_t pause_once(void) { if (!sigsetjmp(inside, 0)) siglongjmp(outside, 1); return 7; }
            TN_HELPER("p.pause_once", "i32()", pause_once);
            static void run_fibre(void) { result = ((int32_t(*)(void))pointer)(); siglongjmp(outside, 1); }""")
        self.assertEqual(self.shell(*use("libp.so"), "reload p", "call p probe"), ["7", "7"])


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

    def test_a_stream_that_is_tied_to_a_standard_one_is_not(self):
        before = "#include <iostream>\nstruct Sink : std::streambuf {};"
        for stream in ["static Sink sink; static std::ostream own(&sink);", "auto& own = *new std::ostream(new Sink);"]:
            self.plugin("libp.so", stream + "std::cout.tie(&own); return 0;", before=before, language="c++")
            self.plugin("libq.so", 'std::cout << "alive " << std::flush; return 1;', before=before, name="q", language="c++")
            self.assertEqual(self.shell("load libq.so", *use("libp.so"), "delete p", "unload p", "new q.Thing q", "call q probe"),
                             ["0", "alive", "1"])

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
