"""Each layout of files must give under Tenon what it gives under a plain dlopen."""
import os
import shutil

from workbench import Workbench, use

OPENER = """
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char** words) {
    void* plugin = dlopen(words[count - 1], RTLD_NOW);
    if (!plugin) return puts("refused") < 0;
    printf("%d\\n", ((int (*)(void))dlsym(plugin, "probe"))());
}
"""
ENGINE = "int engine(void);"
RPATH, RUNPATH = "-Wl,--disable-new-dtags", "-Wl,--enable-new-dtags"


class LikeDlopen(Workbench):
    def setUp(self):
        super().setUp()
        self.compile("opener", OPENER, "-Wl,--no-as-needed", f"-L{self.libdir}", "-ltenon", f"-Wl,-rpath,{self.libdir}")

    def expect(self, result, path="app/plugins/libp.so", env=()):
        path = str(self.directory / path)
        self.assertEqual(self.run_program("./opener", path, env=env).strip(), str(result), "under dlopen")
        for place in [{}, {"TMPDIR": "/nonexistent"}]:
            printed = self.shell(*use(path), "reload p", "call p probe", status=None, env={**dict(env), **place})
            self.assertEqual(printed or ["refused"] * 2, [str(result)] * 2, self.err)

    def engine(self, directory, value, **options):
        self.library(f"{directory}/libengine.so", f"int engine(void) {{ return {value}; }}", **options)

    def on_engine(self, directory, *flags):
        self.plugin("app/plugins/libp.so", "return engine();", f"-L{directory}", "-lengine", *flags, before=ENGINE)

    def test_origin_in_each_spelling_and_through_a_parent(self):
        self.engine("app/lib", 1)
        for run_path in ["$ORIGIN/../lib", "/nowhere:${ORIGIN}/../lib", "$ORIGIN/../../app/lib"]:
            self.on_engine("app/lib", f"-Wl,-rpath,{run_path}")
            self.expect(1)

    def test_a_library_without_a_soname(self):
        self.engine("app/plugins", 2, soname=False)
        self.on_engine("app/plugins", "-Wl,-rpath,$ORIGIN")
        self.expect(2)

    def test_the_variable_comes_after_rpath_and_before_runpath(self):
        self.engine("app/plugins", 1)
        self.engine("elsewhere", 2)
        for tags, result in [(RPATH, 1), (RUNPATH, 2)]:
            self.on_engine("app/plugins", tags, "-Wl,-rpath,$ORIGIN")
            self.expect(result, env={"LD_LIBRARY_PATH": str(self.directory / "elsewhere")})

    def test_only_rpath_serves_a_librarys_own_needs(self):
        self.library("app/lib/libleaf.so", "int leaf(void) { return 3; }")
        self.library("app/lib/libengine.so", "int leaf(void); int engine(void) { return leaf(); }", "-Lapp/lib", "-lleaf")
        for tags, result in [(RPATH, 3), (RUNPATH, "refused")]:
            self.on_engine("app/lib", tags, "-Wl,-rpath,$ORIGIN/../lib")
            self.expect(result)

    def test_origin_in_the_name_of_a_needed_library(self):
        self.engine("app/plugins", 4, soname=False)
        self.library("stub/libengine.so", "int engine(void) { return 0; }", "-Wl,-soname,$ORIGIN/libengine.so", soname=False)
        self.on_engine("stub")
        self.expect(4)

    def test_origin_of_a_symbolic_link_is_where_the_link_is(self):
        self.engine("app/plugins", 1)
        self.engine("linked", 5)
        self.on_engine("app/plugins", "-Wl,-rpath,$ORIGIN")
        os.symlink("../app/plugins/libp.so", self.directory / "linked/libp.so")
        self.expect(5, "linked/libp.so")

    def test_every_symbol_is_bound_at_once(self):
        self.library("app/plugins/libengine.so", "int gone(void); int unused(void) { return gone(); } int engine(void) { return 1; }")
        self.on_engine("app/plugins", "-Wl,-rpath,$ORIGIN")
        self.expect("refused")

    def test_the_plugins_own_dlopen(self):
        self.engine("app/lib", 6)
        for name in ["libengine.so", "$ORIGIN/../lib/libengine.so"]:
            self.plugin("app/plugins/libp.so", f"""void* found = dlopen("{name}", RTLD_NOW);
                return found ? ((int (*)(void))dlsym(found, "engine"))() : -1;""", "-Wl,-rpath,$ORIGIN/../lib")
            self.expect(6)

    def test_dladdr_gives_its_path_even_in_an_initialiser_and_that_path_opens_itself(self):
        self.plugin("app/plugins/libp.so", f"""
            return 10 * !strcmp(early.dli_fname, "{self.directory}/app/plugins/libp.so") +
                   (dlsym(dlopen(early.dli_fname, RTLD_NOW | RTLD_NOLOAD), "probe") == (void*)probe);""",
                    before="static Dl_info early; __attribute__((constructor)) static void look(void) { dladdr(&early, &early); }")
        self.expect(11)

    def test_a_plugin_knows_its_own_path_at_any_time(self):
        self.plugin("one/libp.so", "return *early + *at_init + *digit();", before="""
            static const char* digit(void) { return strstr(tn_module_path(&tn_this_module), "/one/") ? "\\1" : "\\2"; }
            static const char *early, *at_init;
            __attribute__((constructor)) static void look(void) { early = digit(); }
            static void init(void) { at_init = digit(); }
            TN_PLUGIN_INIT(init);""")
        shutil.copytree(self.directory / "one", self.directory / "two")
        self.assertEqual(self.shell(*use("one/libp.so"), "reload p two/libp.so", "call p probe"), ["3", "6"])
