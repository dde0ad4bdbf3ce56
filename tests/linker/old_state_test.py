"""A reload is refused if a thread or a library would go on using an object's old state."""
from workbench import Workbench

WORKER = """
#include <atomic>
#include <future>
#include <thread>
#include <threads.h>
#include <unistd.h>

static std::atomic<bool> is_done = false;
static void run() { while (!is_done) usleep(1000); }
static auto& threads = *new std::vector<std::thread>;
static auto& futures = *new std::vector<std::future<void>>;

struct Worker {
    void start(const std::string& how) {
        pthread_t thread;
        const auto work = [](void*) -> void* { return run(), nullptr; };
        if (how == "std_detached") std::thread(run).detach();
        if (how == "pthread_detached") pthread_create(&thread, nullptr, work, nullptr), pthread_detach(thread);
        if (how == "attribute_detached") {
            pthread_attr_t attributes;
            pthread_attr_init(&attributes);
            pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
            pthread_create(&thread, &attributes, work, nullptr);
        }
        if (how == "detaches_itself")
            pthread_create(&thread, nullptr, [](void*) -> void* { return pthread_detach(pthread_self()), run(), nullptr; }, this);
        if (how == "pthread") pthread_create(&thread, nullptr, work, &count);
        if (how == "lambda") threads.emplace_back([how, this] { run(), ++count; });
        if (how == "method") threads.emplace_back(&Worker::count_later, this);
        if (how == "async") futures.push_back(std::async(std::launch::async, [this] { count_later(); }));
        if (how == "joined") std::thread([this] { ++count; }).join();
        if (how == "c11") thrd_create(&thread, [](void*) { return run(), 0; }, this);
        if (how == "nested") std::thread([this] { std::thread([this] { count_later(); }).detach(); }).join();
        if (how == "member") member = std::thread(&Worker::count_later, this);
        if (how == "last_capture") threads.emplace_back([step = count + 1, this] { run(), count += step; });
        if (how == "pool") threads.emplace_back([idle = 1L, busy = 2L] { if (idle < busy) run(); });
        for (int i = 0; how == "brief" && i < 2000; ++i) new std::thread([] { pthread_detach(pthread_self()); });
        if (how == "ref") threads.emplace_back([self = tenon::Ref<>::share(tenon::self().handle())] { run(); });
    }
    void count_later() { run(), ++count; }
    void finish() {
        is_done = true;
        if (member.joinable()) member.join();
    }
    ~Worker() { if (member.joinable()) finish(); }
    long count = 0;
    std::thread member;
    TENON_STATE(count, member);
};
TENON_EXPORT(TENON_TYPE(Worker, "Worker", start, finish));

class Pool {
public:
    ~Pool() { ends_ = true, thread_.join(); }
private:
    std::atomic<bool> ends_ = false;
    std::thread thread_{[this] { while (!ends_) usleep(1000); }};
};
struct Owner {
    Pool pool;
    TENON_STATE(TENON_FRESH(pool));
};
TENON_EXPORT(TENON_TYPE(Owner, "Owner"));
"""

# Each class gives `this` to its library from the constructor, from the start hook, or both, as `when` says.
LIBRARY_USERS = """
#include <memory>
#include <lua.hpp>
#include <sqlite3.h>

struct Rows {
    explicit Rows(std::string when) : when(when) {
        sqlite3_open(":memory:", &db);
        sqlite3_exec(db, "create table t(x)", nullptr, nullptr, nullptr);
        if (when != "start") give();
    }
    ~Rows() { sqlite3_close(db); }
    void start() { if (when != "constructor") give(); }
    void give() {
        sqlite3_update_hook(db, [](void* count, int, const char*, const char*, sqlite3_int64) { ++*static_cast<int*>(count); }, &count);
    }
    int use() { return sqlite3_exec(db, "insert into t values(1)", nullptr, nullptr, nullptr), count; }
    std::string when;
    int count = 0;
    sqlite3* db = nullptr;
    TENON_STATE(when, count, TENON_KEEP(db));
};
TENON_EXPORT(TENON_TYPE(Rows, "Rows", use).constructor<std::string>("when").on_start<&Rows::start>());

struct Script {
    explicit Script(std::string when) : when(when) {
        luaL_openlibs(lua.get());
        if (when != "start") give();
    }
    void start() { if (when != "constructor") give(); }
    void give() {
        *static_cast<void**>(lua_getextraspace(lua.get())) = this;
        lua_pushlightuserdata(lua.get(), this);
        lua_pushcclosure(lua.get(), [](lua_State* in) { return ++static_cast<Script*>(lua_touserdata(in, lua_upvalueindex(1)))->count, 0; }, 1);
        lua_setglobal(lua.get(), "count");
    }
    int use() { return luaL_dostring(lua.get(), "count()") ? -1 : count; }
    struct Close { void operator()(lua_State* state) const { lua_close(state); } };
    std::string when;
    int count = 0;
    std::unique_ptr<lua_State, Close> lua{luaL_newstate()};
    TENON_STATE(when, count, TENON_KEEP(lua));
};
TENON_EXPORT(TENON_TYPE(Script, "Script", use).constructor<std::string>("when").on_start<&Script::start>());

// Like a z_stream, this struct is known to its library by its address.
struct Stream { void* inner = std::calloc(4, sizeof(void*)); };
struct Packer {
    Packer() { static_cast<void**>(stream.inner)[1] = &stream; }
    Stream stream;
    TENON_STATE(TENON_KEEP(stream));
};
TENON_EXPORT(TENON_TYPE(Packer, "Packer"));
"""


class OldState(Workbench):
    def test_a_thread_that_may_use_the_state_keeps_its_object_from_moving_until_it_ends(self):
        self.plugin("libp.so", "return 1;", before=WORKER, language="c++")
        refusals = {
            "a thread that a Worker has detached is still running": ["std_detached", "pthread_detached", "attribute_detached"],
            "a thread that a Worker has started is still running": ["detaches_itself", "pthread", "lambda", "last_capture", "method", "async", "c11", "nested"],
            "member is a thread that has not been joined": ["member"],
        }
        for message, ways in refusals.items():
            for how in ways:
                with self.subTest(how=how):
                    script = ["load libp.so", "new Worker w", f"call w start {how}"]
                    self.assert_refused(message, *script, "reload p")
                    self.shell(*script, "call w finish", "reload p")
                    self.assertIn("moving 1 object", self.err)
        self.shell("load libp.so", "new Worker w", "call w start brief", "call w start pool", "call w start ref", "new Owner o", "reload p")
        self.assertIn("moving 2 objects", self.err)
        # A static initialiser holds the dynamic linker's lock, so the thread must not need that.
        self.plugin("libq.so", "return 1;", name="q", language="c++",
                    before='static const tenon::Value done = tenon::Runtime::current().resolve("/w").call("start", "joined");')
        self.assertEqual(self.shell("load libp.so", "new Worker w", "load libq.so", "new q.Thing q", "call q probe"), ["1"])

    def test_a_kept_handle_may_not_go_on_pointing_to_the_old_state(self):
        self.need("pkg-config", "--exists", "sqlite3", "lua5.4")
        libraries = self.run_program("pkg-config", "--cflags", "--libs", "sqlite3", "lua5.4").split()
        self.plugin("libp.so", "return 1;", *libraries, before=LIBRARY_USERS, language="c++")
        self.assert_refused("Packer.stream is kept, .* hold it in a std::unique_ptr", "load libp.so", "new Packer a", "reload p")
        for kind, member in ("Rows", "db"), ("Script", "lua"):
            with self.subTest(kind=kind):
                self.assert_refused(f"{kind}.{member} is kept, and what it leads to still has the pointer to the old state",
                                    "load libp.so", f"new {kind} a when=constructor", "call a use", "reload p")
                for when in "start", "both":
                    self.assertEqual(self.shell("load libp.so", f"new {kind} a when={when}", *["call a use", "reload p"] * 10),
                                     [str(each + 1) for each in range(10)])
