"""A reload is refused if it would empty a file, or destroy a state under a detached thread."""
from workbench import TENON, Workbench

HEADERS = "#include <atomic>\n#include <fstream>\n#include <thread>\n#include <fcntl.h>\n#include <unistd.h>\n"

# Each way is tried by the object whose argument has its index.
EMPTYING = [
    'std::fclose(std::fopen("log", "w"))',
    'close(open("log", O_WRONLY | O_CREAT | O_TRUNC, 0600))',
    'close(creat("log", 0600))',
    'std::ofstream{"log"}',
    'std::ofstream{std::string("log")}',
    'std::ofstream().open("log", std::ios::binary)',
    'std::ofstream().open(std::string("log"))',
    'std::fstream("log", std::ios::out)',
    'std::fstream(std::string("log"), std::ios::in | std::ios::out | std::ios::trunc)',
    'std::fstream().open("log", std::ios::out)',
    'std::fstream().open(std::string("log"), std::ios::out)',
    'std::filebuf().open("log", std::ios::out)',
    'std::filebuf().open(std::string("log"), std::ios::out)',
]
HARMLESS = [
    'std::fclose(std::fopen("log", "a"))',
    'std::ofstream("log", std::ios::app)',
    'std::fstream{"log"}',
    'char name[] = "scratchXXXXXX"; close(mkstemp(name)); std::ofstream{name}',
]
LOGGER = HEADERS + """
struct Logger {
    explicit Logger(int way) { WAYS }
    void write() { std::ofstream("log", std::ios::app) << "line"; }
    TENON_STATE();
};
TENON_EXPORT(TENON_TYPE(Logger, "Logger", write).constructor<int>("way"));
""".replace("WAYS", "".join(f"if (way == {i}) {{ {each}; }}\n" for i, each in enumerate(EMPTYING + HARMLESS)))

WORKER = HEADERS + """
struct Worker {
    void with_std() { std::thread(run).detach(); }
    void with_pthread() {
        pthread_t thread;
        pthread_create(&thread, nullptr, [](void*) -> void* { return run(), nullptr; }, nullptr);
        pthread_detach(thread);
    }
    void finish() { is_done = true; }
    static void run() { while (!is_done) usleep(1000); }
    static inline std::atomic<bool> is_done = false; // The shell's exit destroys the object.
};
TENON_EXPORT(TENON_TYPE(Worker, "Worker", with_std, with_pthread, finish));
"""


class SideEffects(Workbench):
    def build(self, code, *flags):
        self.plugin("libp.so", "return 1;", *flags, before=code, language="c++")

    def assert_log_is_whole(self):
        self.assertEqual((self.directory / "log").read_text(), "line")

    def test_a_constructor_may_not_empty_a_file(self):
        for flags in ["-O0"], ["-O2", "-D_FILE_OFFSET_BITS=64"]:
            self.build(LOGGER, *flags)
            for way, code in enumerate(EMPTYING + HARMLESS):
                with self.subTest(code=code, flags=flags):
                    (self.directory / "log").write_text("" if code in HARMLESS else "from an earlier run")
                    script = ["load libp.so", f"new Logger a way={way}", "call a write", "reload p"]
                    if code in HARMLESS:
                        self.shell(*script)
                    else:
                        self.assert_refused("the constructor of Logger would empty the file log", *script)
                    self.assert_log_is_whole()
        self.assert_isolated_reload_is_refused("new Logger a way=3\ncall a write", "the constructor of Logger")

    def test_nor_may_a_static_initialiser(self):
        self.build(HEADERS + 'std::ofstream journal("log"); struct A { void write() { journal << "line" << std::flush; } };'
                   'TENON_EXPORT(TENON_TYPE(A, "A", write));')
        self.assert_refused("a static initialiser would empty the file log", "load libp.so", "new A a", "call a write", "reload p")
        self.assert_log_is_whole()
        self.assert_isolated_reload_is_refused("new A a\ncall a write", "a static initialiser")

    def assert_isolated_reload_is_refused(self, script, culprit):
        (self.directory / "app.toml").write_text('isolated = ["libp.so"]')
        self.run_program(TENON, "run", "app.toml", "--shell", input=script + "\nreload p", status=1)
        self.assertIn(culprit + " would empty the file log", self.err)
        self.assert_log_is_whole()

    def test_a_detached_thread_keeps_its_object_from_moving_until_it_ends(self):
        self.build(WORKER)
        for how in "with_std", "with_pthread":
            script = ["load libp.so", "new Worker w", f"call w {how}"]
            self.assert_refused("a thread that a Worker has detached is still running", *script, "reload p")
            self.shell(*script, "call w finish", "reload p")
            self.assertIn("moving 1 object", self.err)
