"""Debuggers, profilers, `tenon check` and the report of a crash, on plugins that have been reloaded."""
import signal

from workbench import TENON, Workbench, use

WORK = "__attribute__((noinline)) static int work_of_%s(void) { %s }"
BOTH = [*use("libp1.so"), "reload p libp2.so", "call p probe"]


class Tools(Workbench):
    def generations(self, first, second, *flags):
        """The run path makes Tenon edit the copies."""
        for version, (word, body) in enumerate([("first", first), ("second", second)], 1):
            self.plugin(f"libp{version}.so", f"return work_of_{word}();", "-Wl,-rpath,$ORIGIN", *flags,
                        before=WORK % (word, body), version=version)
        (self.directory / "script").write_text("\n".join(BOTH))

    def backtrace_from_core(self):
        self.need("gdb", "-nx", "-batch", "-ex", "run", "true")
        self.run_program("gdb", "-nx", "-batch", "-ex", "run shell <script", "-ex", "gcore dump", TENON)
        for each in self.directory.glob("libp*"):
            each.write_bytes(b"")
        return self.run_program("gdb", "-nx", "-batch", "-ex", "backtrace", TENON, "dump")

    def test_gdb_reads_a_core_file_after_the_originals_have_changed(self):
        self.generations("return 1;", "return *(volatile int*)0;")
        self.assertRegex(self.backtrace_from_core(), r"#0 .* work_of_second \(\) at ")

    def test_gdb_follows_a_debug_link(self):
        self.generations("return 1;", "return *(volatile int*)0;")
        self.run_program("objcopy", "--only-keep-debug", "libp2.so", "libp2.debug")
        self.run_program("objcopy", "--strip-all", "--add-gnu-debuglink=libp2.debug", "libp2.so")
        self.assertRegex(self.backtrace_from_core(), r"#0 .* work_of_second \(\) at ")

    def test_valgrind_names_each_generation(self):
        self.need("valgrind", "--version")
        fault = "char* block = malloc(1); int read = *(volatile char*)(block + 1); free(block); return read;"
        self.generations(fault, fault)
        self.shell(*BOTH, before=["valgrind", "-q"])
        self.assertRegex(self.err, r"(?s)at 0x\w+: work_of_first .*at 0x\w+: work_of_second ")

    def test_perf_names_each_generation(self):
        record = ["perf", "record", "-q", "--no-buildid-cache", "-e", "cpu-clock:u", "-o", "samples"]
        try:
            self.need(*record, "true")
        except AssertionError:
            self.skipTest("this kernel does not let perf record")
        spin = "for (volatile int i = 0; i < 50000000; ++i) {} return 0;"
        self.generations(spin, spin)
        self.shell(*BOTH, before=record)
        report = self.run_program("perf", "report", "-i", "samples", "--stdio")
        for each in ["work_of_first", "work_of_second"]:
            self.assertIn(each, report)

    def test_a_crash_names_the_plugin_the_version_and_the_method(self):
        self.generations("return 1;", "return *(volatile int*)0;")
        self.shell(*BOTH, before=["prlimit", "--core=0"], status=-signal.SIGSEGV)
        self.assertIn("tenon: crashed with SIGSEGV in p.Thing.probe, in plugin p 2\n", self.err)


class Check(Workbench):
    def check(self, body, *flags, before="", status=1):
        self.plugin("libp.so", body, *flags, before=before)
        (self.directory / "calls").write_text("\ufeffnew p.Thing p\r\n\r\ncall p probe\r\n")
        return self.run_program(TENON, "check", "libp.so", "--script", "calls", status=status)

    def keeper(self):
        self.library("libkeeper.so", """#include <stdlib.h>
            static void** slot;
            void keep(void* pointer) { if (!slot) slot = malloc(64); slot[4] = pointer; }""")
        return ["libkeeper.so", "-Wl,-rpath,$ORIGIN"]

    def test_a_crash_that_shows_only_in_use(self):
        self.assertIn("crashed with SIGSEGV while running line 3 of calls", self.check("return *(volatile int*)0;"))
        self.run_program(TENON, "check", "libp.so")

    def test_says_whether_a_plugin_may_promise_to_clean_up(self):
        self.assertIn("it uses keep from outside", self.check("keep(probe); return 0;", *self.keeper(), before="void keep(void*);"))
        self.assertIn("do not say TENON_CLEANS_UP yet: libkeeper.so still has a pointer", self.err)
        self.check("keep(probe); keep(0); return 0;", *self.keeper(), before="void keep(void*);")
        self.assertIn("TENON_CLEANS_UP holds for all that the script does", self.err)

    def test_finds_a_broken_promise(self):
        before = """#include <pthread.h>
            #include <syslog.h>
            #include <unistd.h>
            static void drop(void* value) { (void)value; }
            static struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = (void (*)(union sigval))drop};
            TN_CLEANS_UP(); static void handle(int number) { (void)number; }
            static void* rest(void* nothing) { pause(); return nothing; }"""
        for body, finding in [("signal(SIGUSR1, handle); return 0;", "the handler of SIGUSR1 is still its own"),
                              ("pthread_key_t key; return pthread_key_create(&key, drop);", "the C library still has"),
                              ('openlog("mine", 0, 0); return 0;', "the C library still has"),
                              ("timer_t timer; return timer_create(CLOCK_MONOTONIC, &event, &timer);", "a timer"),
                              ("pthread_t thread; pthread_create(&thread, 0, rest, 0); return usleep(100000);", "may still return to its code")]:
            self.assertRegex(self.check(body, before=before), f"TENON_CLEANS_UP is not true of it: .*{finding}")

    def test_searches_a_library_that_would_be_unmapped_with_the_plugin(self):
        self.assertIn("libkeeper.so still has a pointer",
                      self.check("keep(probe); return 0;", *self.keeper(), before="TN_CLEANS_UP(); void keep(void*);"))

    def test_gives_no_verdict_after_a_crash(self):
        self.check("return *(volatile int*)0;", before="TN_CLEANS_UP();")
        self.assertNotIn("holds", self.err)

    def test_repeats_the_calls_on_the_new_code(self):
        body = """int (*stored)(void) = 0; char text[32];
            if (getenv("STORED")) return sscanf(getenv("STORED"), "%p", (void**)&stored), stored();
            sprintf(text, "%p", (void*)probe); return setenv("STORED", text, 1);"""
        self.assertIn("crashed with SIGSEGV while repeating line 3", self.check(body))

    def test_accepts_a_promise_that_is_kept(self):
        self.check("pthread_key_t key; pthread_key_create(&key, drop); atexit(bye); return pthread_key_delete(key);", status=0,
                   before="#include <pthread.h>\nTN_CLEANS_UP(); static void drop(void* value) { (void)value; } static void bye(void) {}")

    def test_warns_of_initial_exec_variables_and_a_reload_names_the_remedy(self):
        found = self.check("return ++room[1];", "-ftls-model=initial-exec", before="static __thread char room[256]; TN_STAYS_MAPPED();")
        self.assertIn("initial-exec thread-local variables", found)
        self.shell("load libp.so", *["reload p"] * 100, status=1)
        self.assertIn("build it without -ftls-model=initial-exec", self.err)

    def test_a_build_with_address_sanitizer(self):
        self.check("return 0;", "-fsanitize=address", status=0)
        self.assertIn("while running line 3", self.check("char* block = malloc(1); free(block); return *(volatile char*)block;", "-fsanitize=address"))
        self.assertIn("heap-use-after-free", self.err)
        self.assert_refused("start it with LD_PRELOAD=libasan.so", "load libp.so")
