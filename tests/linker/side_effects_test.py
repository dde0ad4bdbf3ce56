"""What a reload runs again does no harm to files, detached threads or connections."""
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
    'struct Log : std::ofstream { Log() : std::ofstream("log") {} } log',
    'struct Log : std::ofstream { Log() : std::ofstream(std::string("log")) {} } log',
    'std::fclose(std::freopen("log", "w", std::tmpfile()))',
    'int file = open("log", O_RDWR | O_TRUNC); if (ftruncate(file, 1) != 0 || ftruncate(file, 0) != 0) std::abort()',
    'std::filebuf().open("log", std::ios::out)',
    'std::wofstream{"log"}',
    'close(openat(open(".", O_PATH), "log", O_WRONLY | O_TRUNC))',
    'volatile int flags = O_WRONLY | O_TRUNC; close(open("log", flags))',
]
HARMLESS = [
    'std::fclose(std::fopen("log", "a"))',
    'std::ofstream("log", std::ios::app)',
    'std::fstream{"log"}',
    'char name[] = "scratchXXXXXX"; close(mkstemp(name)); std::ofstream{name}',
    'std::ofstream("own") << "one"; std::ofstream("own") << "two"; unlink("own")',
]
LOGGER = HEADERS + """
struct Logger {
    explicit Logger(int way) { WAYS }
    void write() { std::ofstream("log", std::ios::app) << "line"; }
    TENON_STATE();
};
TENON_EXPORT(TENON_TYPE(Logger, "Logger", write).constructor<int>("way"));
""".replace("WAYS", "".join(f"if (way == {i}) {{ {each}; }}\n" for i, each in enumerate(EMPTYING + HARMLESS)))

FILE = HEADERS + """
#include <map>
struct File {
    File() = default;
    File(const File&) = delete;
    ~File() { if (number >= 0) close(number); }
    int number = -1;
    TENON_STATE(number);
};
"""


class SideEffects(Workbench):
    def build(self, code, *flags):
        self.plugin("libp.so", "return 1;", *flags, before=code, language="c++")

    def assert_log_is_whole(self):
        self.assertEqual((self.directory / "log").read_text(), "line")

    def test_a_constructor_may_not_empty_a_file(self):
        for flags in ["-O0"], ["-O2", "-D_FILE_OFFSET_BITS=64", "-D_FORTIFY_SOURCE=2", "-fno-plt", "-Wl,-z,now"]:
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

    def test_nor_may_it_remove_replace_or_cut_a_file_and_a_destructor_only_pretends_to(self):
        ways = {
            'unlink("log"), std::ofstream("log", std::ios::app) << "more"': "remove",
            'std::filesystem::remove("log")': "remove",
            'unlinkat(open(".", O_PATH), "log", 0)': "remove",
            'std::filesystem::resize_file("log", 2)': "cut short",
            '{ int file = open("log", O_WRONLY); ftruncate(file, 0), write(file, "x", 1); }': "cut short",
            'std::ofstream{"next"}, std::filesystem::rename("next", "log")': "replace",
        }
        self.build(HEADERS + """struct A {
            A(int first, int last) : last(last) {
                std::ofstream("log", std::ios::app);
                write(mkstemp(own.data()), "text", 4);
                if (std::ifstream("log").peek() != EOF) act(first);
            }
            ~A() { unlink(own.c_str()), act(last); }
            void act(int way) { WAYS }
            void fill() { std::ofstream("log") << "line", usleep(20000); } // Files' times move in ticks.
            void finish() { last = -1; }
            int last;
            std::string own = "ownXXXXXX";
            TENON_STATE(last, TENON_FRESH(own));
        };
        TENON_EXPORT(TENON_TYPE(A, "A", fill, finish).constructor<int, int>("first", "last"));
        """.replace("WAYS", "".join(f"if (way == {i}) {each};" for i, each in enumerate(ways))), "-include", "filesystem")
        for way, verb in enumerate(ways.values()):
            with self.subTest(way=way):
                (self.directory / "log").write_text("")
                self.assert_refused(rf"the constructor of A would {verb} the file \S*log",
                                    "load libp.so", f"new A a first={way} last=-1", "call a fill", "reload p")
                self.assert_log_is_whole()
                self.shell("load libp.so", f"new A a first=-1 last={way}", "call a fill", "reload p", "call a finish")
                self.assertRegex(self.err, rf"destructor was not allowed to {verb} the file \S*log")
                self.assert_log_is_whole()
                self.assertEqual(sorted(each.name for each in self.directory.iterdir()), ["libp.so", "log", "tmp"])

    def test_an_old_destructor_leaves_the_objects_directory_and_socket(self):
        self.build(HEADERS + """#include <sys/stat.h>
            struct A {
                A() { std::filesystem::create_directories("cache/inner"); }
                ~A() {
                    std::filesystem::remove_all("cache"), unlink("socket");
                    while (std::filesystem::exists("scratch") && std::filesystem::file_size("scratch") > 0) truncate("scratch", 0); // These must end.
                    while (std::filesystem::exists("scratch")) unlink("scratch");
                }
                void fill() { std::ofstream{"cache/inner/page"}, std::ofstream{"scratch"} << "x", mknod("socket", S_IFSOCK | 0600, 0), usleep(20000); }
                bool is_whole() { return std::filesystem::exists("cache/inner/page") && std::filesystem::exists("socket"); }
                TENON_STATE();
            };
            TENON_EXPORT(TENON_TYPE(A, "A", fill, is_whole));""", "-include", "filesystem")
        self.assertEqual(self.shell("load libp.so", "new A a", "call a fill", "reload p", "call a is_whole"), ["true"])
        self.assertIn("was not allowed to remove the file cache/inner/page", self.err)
        self.assertEqual(sorted(each.name for each in self.directory.iterdir()), ["libp.so", "tmp"])

    def test_nor_may_a_library_that_it_calls(self):
        self.library("libinner.so", '#include <stdio.h>\nvoid empty(void) { fclose(fopen("log", "w")); }')
        self.library("libouter.so", "void empty(void); void begin(void) { empty(); }", "-L.", "-linner", "-Wl,-rpath,$ORIGIN")
        self.build(HEADERS + 'extern "C" void begin(); struct A { A() { begin(); } TENON_STATE();'
                   'void write() { std::ofstream("log") << "line"; } }; TENON_EXPORT(TENON_TYPE(A, "A", write));',
                   "-L.", "-louter", "-Wl,-rpath,$ORIGIN")
        self.assert_refused("the constructor of A would empty the file log", "load libp.so", "new A a", "call a write", "reload p")
        self.assert_log_is_whole()

    def test_an_old_destructor_does_not_close_a_descriptor_that_has_been_carried(self):
        self.build(FILE + """struct A {
            ~A() { close(single); }
            void add() { files[1].number = open("log", O_WRONLY | O_APPEND), scratch.number = open("/dev/zero", O_RDONLY); }
            bool write() { return ::write(single, "li", 2) == 2 && ::write(files[1].number, "ne", 2) == 2; }
            void save(tenon::Saved&) const {}
            void restore(tenon::Saved&) {}
            int single = open("log", O_WRONLY | O_APPEND | O_CREAT, 0600);
            bool has_scratch() {
                std::error_code ignored;
                for (const auto& each : std::filesystem::directory_iterator("/proc/self/fd"))
                    if (std::filesystem::read_symlink(each, ignored) == "/dev/zero") return true;
                return false;
            }
            std::map<int, File> files;
            std::vector<int> data = [] { std::vector<int> all; while (all.size() < 1000) all.push_back(all.size()); return all; }();
            File scratch;
            TENON_STATE(single, files, data, TENON_FRESH(scratch));
        };
        TENON_EXPORT(TENON_TYPE(A, "A", add, write, has_scratch).on_save<&A::save>().on_restore<&A::restore>());""", "-include", "filesystem")
        self.assertEqual(self.shell("load libp.so", "new A a", "call a add", "call a has_scratch", "reload p", "call a write",
                                    "call a has_scratch"), ["true", "true", "false"])
        self.assertIn("was kept from closing descriptor", self.err)
        self.assert_log_is_whole()

    def test_nor_one_in_a_container_whose_other_descriptors_the_new_code_closes(self):
        for hooks in "", ".on_save<&A::save>().on_restore<&A::restore>()":
            with self.subTest(hooks=hooks):
                (self.directory / "log").write_text("")
                self.build(FILE + """struct A {
                    void add() {
                        for (int i = 0; i < 100; ++i) clients[i].number = 900 + i; // These were closed long ago.
                        for (int i = 100; i < 300; ++i) clients[i].number = open("log", O_WRONLY | O_APPEND);
                    }
                    void start() { if (clients.size() > 1) clients.erase(clients.begin(), clients.find(299)); }
                    bool write() { return ::write(clients.at(299).number, "line", 4) == 4; }
                    void save(tenon::Saved&) const {}
                    void restore(tenon::Saved&) {}
                    std::map<int, File> clients;
                    TENON_STATE(clients);
                };
                TENON_EXPORT(TENON_TYPE(A, "A", add, write).on_start<&A::start>()HOOKS);""".replace("HOOKS", hooks))
                self.assertEqual(self.shell("load libp.so", "new A a", "call a add", "reload p", "call a write"), ["true"])
                self.assert_log_is_whole()

    def test_nor_one_that_has_the_number_of_an_element_that_the_constructor_made(self):
        self.build(FILE + """struct A {
            A() { files[0].number = open("/dev/null", O_RDONLY); }
            void start() { log.number = open("log", O_WRONLY | O_APPEND | O_CREAT, 0600); }
            bool write() { return ::write(log.number, "line", 4) == 4; }
            std::map<int, File> files;
            File log;
            TENON_STATE(files, TENON_FRESH(log));
        };
        TENON_EXPORT(TENON_TYPE(A, "A", write).on_start<&A::start>());""")
        self.assertEqual(self.shell("load libp.so", "new A a", "reload p", "call a write"), ["true"])
        self.assert_log_is_whole()

    def test_nor_one_that_a_getter_and_a_setter_pass_on(self):
        self.build(HEADERS + """class A {
        public:
            ~A() { close(number_); }
            int number() const { return number_; }
            void set_number(int number) { close(std::exchange(number_, number)); }
            bool write() { return ::write(number_, "line", 4) == 4; }
        private:
            int number_ = open("log", O_WRONLY | O_APPEND | O_CREAT, 0600);
        };
        TENON_EXPORT(TENON_TYPE(A, "A", write).property<&A::number, &A::set_number>("number").stored());""")
        self.assertEqual(self.shell("load libp.so", "new A a", "reload p", "call a write"), ["true"])
        self.assert_log_is_whole()

    def test_nor_one_that_hooks_pass_on_and_a_stream_wraps(self):
        self.build(HEADERS + """struct A {
            virtual ~A() { std::fclose(stream); }
            bool write(const std::string& text) { return ::write(number, text.data(), text.size()) > 0; }
            void save(tenon::Saved& saved) const { saved.put("number", number); }
            void restore(tenon::Saved& saved) {
                std::fclose(stream);
                stream = fdopen(number = *saved.take<int>("number"), "a");
            }
            int number = open("log", O_WRONLY | O_APPEND | O_CREAT, 0600);
            std::FILE* stream = fdopen(number, "a");
        };
        TENON_EXPORT(TENON_TYPE(A, "A", write).on_save<&A::save>().on_restore<&A::restore>());""")
        self.shell("load libp.so", "new A a", "reload p", "call a write li", "reload p", "call a write ne")
        self.assert_log_is_whole()

    def test_a_descriptor_does_not_go_to_another_process_as_a_number(self):
        self.build(FILE + """static int shared = -1;
        TENON_STATIC(shared);
        struct A {
            static int open_log() { return open("log", O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600); }
            void use(const std::string& way) {
                if (way == "single") single = open_log();
                if (way == "files") files["log"].number = open_log();
                if (way == "shared") shared = open_log();
                if (way == "data") counter = reopened, data = {0, reopened}, index = reopened;
            }
            bool write() { return ::write(reopened, "line", 4) == 4; }
            void set_level(int value) { level.emplace(value); }
            int get_level() const { return level ? *level : (std::abort(), 0); }
            void prepare() { set_level(1); }
            std::optional<int> level;
            int reopened = open_log(), single = -1, counter = 0, index = -1;
            std::map<std::string, File> files;
            std::vector<int> data;
        };
        TENON_EXPORT(TENON_TYPE(A, "A", use, write).on_post_init<&A::prepare>()
                         .property<&A::get_level, &A::set_level>("gain").stored());""", "-include", "optional")
        for member in "single", "files", "shared":
            self.run_isolated(f"new A a\ncall a use {member}\nreload p", status=1)
            self.assertRegex(self.err, rf"{member}[a-z ]* holds \d+, which is a descriptor that works only in the old process")
        # In the new process, the second object would open its own file under the first object's number.
        self.run_isolated("new A a\ncall a use single\nnew A b\nreload p", status=1)
        self.assertIn("A.single holds", self.err)
        self.assertEqual(self.run_isolated("new A a\ncall a use data\nreload p\nreload p\ncall a write"), "true\n")
        self.assert_log_is_whole()

    def test_the_report_names_the_statics_that_have_changed_and_are_not_listed(self):
        self.build("""static int next_id, listed, untouched;
            namespace { std::vector<int> seen; }
            const std::string greeting = "a constant that is too long to lie inside its string";
            TENON_STATIC(listed);
            struct A {
                using Used = tenon::Signal<"used", void(std::string)>;
                int use() { static int calls; seen.push_back(++calls); tenon::emit<Used>(greeting); return ++next_id + ++listed + untouched; }
            };
            TENON_EXPORT(TENON_TYPE(A, "A", use, Used));""")
        self.shell("load libp.so", "new A a", "reload p")
        self.assertNotIn("statics", self.err)
        self.shell("load libp.so", "new A a", "call a use", "reload p")
        self.assertRegex(self.err, r"no TENON_STATIC lists them: A::use\(\)::calls, next_id, seen\b(?!,)")
        self.run_isolated("new A a\ncall a use\nreload p")
        self.assertRegex(self.err, r"no TENON_STATIC lists them: A::use\(\)::calls, next_id, seen\b(?!,)")

    def test_a_protected_page_among_the_statics_is_left_alone(self):
        self.plugin("libp.so", "return 1;", before="""#include <sys/mman.h>
            static _Alignas(65536) char stack[131072];
            __attribute__((constructor)) static void guard(void) { if (mprotect(stack, 65536, PROT_NONE) != 0) abort(); }""")
        self.assertEqual(self.shell("load libp.so", "new p.Thing p", "reload p", "call p probe"), ["1"])

    def test_a_name_that_shares_its_bytes_with_an_edited_import_survives(self):
        self.plugin("libp.so", "return start__();", before='__attribute__((visibility("default"))) int start__(void) { return 4; }')
        self.assertEqual(self.shell("load libp.so", "new p.Thing p", "call p probe"), ["4"])

    def test_a_forgotten_member_of_a_large_class_is_found(self):
        self.build("""class A { std::array<double, 2000000> samples{}; char listed = 0; char forgotten = 0; TENON_STATE(samples, listed); };
            TENON_EXPORT(TENON_TYPE(A, "A"));""", "-include", "array")
        self.assert_refused("a data member of A is in no TENON_STATE", "load libp.so")

    def test_a_forgotten_bit_field_is_found_beside_listed_ones(self):
        code = """class A {
                virtual void step() {}
                enum class Mode { a, b, c } mode : 3 = Mode::a;
                const int : 2, level : 11 = 1;
                bool flag : 1 = false, last : 1 = false;
                char letter = 0;
                TENON_STATE(TENON_FRESH(mode), TENON_FRESH(level), TENON_FRESH(flag), letter MORE);
            };
            TENON_EXPORT(TENON_TYPE(A, "A"));"""
        self.build(code.replace("MORE", ""), "-O2")
        self.assert_refused("a data member of A is in no TENON_STATE", "load libp.so")
        self.build(code.replace("MORE", ", TENON_FRESH(last)"), "-O2", "-fsanitize=undefined", "-fno-sanitize-recover=all")
        self.shell("load libp.so", "new A a", "reload p")
        self.assertIn("moving 1 object", self.err)

    def test_nor_may_a_static_initialiser(self):
        self.build(HEADERS + 'std::ofstream journal("log"); struct A { void write() { journal << "line" << std::flush; } };'
                   'TENON_EXPORT(TENON_TYPE(A, "A", write));')
        self.assert_refused("a static initialiser would empty the file log", "load libp.so", "new A a", "call a write", "reload p")
        self.assert_log_is_whole()
        self.assert_isolated_reload_is_refused("new A a\ncall a write", "a static initialiser")

    def test_an_old_destructor_does_not_overwrite_a_file_with_the_constructors_values(self):
        self.build(HEADERS + 'struct A { ~A() { write(); } void write() { std::ofstream("log") << text; } std::string text; };'
                   'TENON_EXPORT(TENON_TYPE(A, "A", write, text)); struct B { std::string read() {'
                   'std::string text; std::ifstream("log") >> text; return text; } }; TENON_EXPORT(TENON_TYPE(B, "B", read));')
        self.assertEqual(self.shell("load libp.so", "new A a text=line", "new B b", "call a write", "reload p", "call b read",
                                    "set a text last"), ["line"])
        self.assertIn("was not allowed to empty the file log", self.err)
        self.assertEqual((self.directory / "log").read_text(), "last")

    def test_a_constructor_may_call_an_object_that_writes_its_own_file(self):
        self.plugin("libq.so", "return 1;", name="q", language="c++",
                    before=HEADERS + 'struct S { void save() { std::ofstream("log") << "line"; } }; TENON_EXPORT(TENON_TYPE(S, "S", save));')
        self.build('struct A { A() { tenon::Runtime::current().resolve("/s").call("save"); } TENON_STATE(); };'
                   'TENON_EXPORT(TENON_TYPE(A, "A"));')
        self.shell("load libq.so", "new S s", "load libp.so", "new A a", "reload p")
        self.assert_log_is_whole()

    def test_a_failed_reload_leaves_a_detached_thread_its_state(self):
        code = HEADERS + """struct A {
            A() { if (IS_NEW) std::thread([] { pause(); }).detach(); }
            ~A() { if (IS_NEW) std::ofstream("destroyed", std::ios::app); }
            void start() { if (IS_NEW) throw tenon::Error(TN_FAILED, "no start"); }
            TENON_STATE();
        };
        TENON_EXPORT(TENON_TYPE(A, "A").on_start<&A::start>());"""
        self.build(code, "-DIS_NEW=0")
        self.plugin("libnew.so", "return 1;", "-DIS_NEW=1", before=code, language="c++")
        self.assert_refused("no start", "load libp.so", "new A a", "reload p libnew.so")
        self.assertFalse((self.directory / "destroyed").exists())

    def test_a_start_hook_that_connects_a_method_does_so_only_once(self):
        self.build("""struct A {
            using Rang = tenon::Signal<"rang", void()>;
            void start() { tenon::self().connect("rang", tenon::self(), "hear").detach(); }
            void hear() { ++heard; }
            int ring() { return tenon::emit<Rang>(), heard; }
            int heard = 0;
        };
        TENON_EXPORT(TENON_TYPE(A, "A", hear, ring, Rang).on_start<&A::start>());""")
        script = "new A a\nreload p\nreload p\nstop a\nstart a\ncall a ring"
        for key in "plugins", "isolated":
            (self.directory / "app.toml").write_text(f'{key} = ["libp.so"]')
            self.assertEqual(self.run_program(TENON, "run", "app.toml", "--shell", input=script), "1\n")

    def test_a_small_c_field_that_passes_for_padding_is_not_lost(self):
        code = """typedef struct S { int32_t a; int32_t small; int64_t b; } S;
            static void use(S* s) { s->small = 1; }
            TN_EXPORT("S", TN_STATE(S) TN_CARRY("i32", S, a) TN_CARRY("i64", S, b) MORE TN_OWN_METHOD("use", "void()", use) TN_RELOADABLE());"""
        self.plugin("libp.so", "return 1;", before=code.replace("MORE", ""))
        self.plugin("libnew.so", "return 1;", before=code.replace("MORE", "TN_FRESH(S, small)"))
        script = ["load libp.so", "new S s", "reload p", "call s use"]
        self.assert_refused("a S has a value at offset 4", *script, "reload p")
        self.shell(*script, "reload p libnew.so")

    def run_isolated(self, script, status=0):
        (self.directory / "app.toml").write_text('isolated = ["libp.so"]')
        return self.run_program(TENON, "run", "app.toml", "--shell", input=script, status=status)

    def assert_isolated_reload_is_refused(self, script, culprit):
        self.run_isolated(script + "\nreload p", status=1)
        self.assertIn(culprit + " would empty the file log", self.err)
        self.assert_log_is_whole()
