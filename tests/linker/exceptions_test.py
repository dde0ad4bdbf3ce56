"""Exceptions pass through a g++ plugin, and through Tenon, under a host that uses libc++."""
from workbench import Workbench

PLUGIN = """
static int alive = 0;
struct Trouble : std::runtime_error {
    Trouble() : std::runtime_error("trouble") { ++alive; }
    ~Trouble() override { --alive; }
};
struct Stubborn { void stop() { if (!std::exchange(is_asked, true)) throw Trouble(); } bool is_asked = false; };
TENON_EXPORT(TENON_TYPE(Stubborn, "Stubborn").on_stop<&Stubborn::stop>());
"""
PROBE = """
int caught = 0;
try { tenon::Runtime::current().queue("q").sync([] { throw Trouble(); }); } catch (const Trouble&) { ++caught; }
try { std::async([] { throw Trouble(); }).get(); } catch (const Trouble&) { ++caught; }
pthread_t thread; // Its exit unwinds the frame by which Tenon has started it.
pthread_create(&thread, nullptr, [](void*) -> void* { pthread_exit(nullptr); }, nullptr), pthread_join(thread, nullptr);
return 10 * caught + alive;
"""
HOST = """
#include <cstdio>
#include <tenon/tenon.hpp>
int main() {
    tenon::Runtime runtime;
    const tenon::Plugin plugin = runtime.load("./libp.so");
    std::printf("%d\\n", runtime.create("p.Thing").call("probe").as<int>());
    const tenon::Ref<> stubborn = runtime.create("Stubborn");
    try { plugin.reload(); } catch (const tenon::Error& error) { std::puts(error.what()); }
}
"""


class Exceptions(Workbench):
    def test_an_exception_ptr_works_under_libcxx(self):
        (self.directory / "probe.cpp").write_text("#include <string>\nint main() {}")
        self.need("clang++-19", "-stdlib=libc++", "probe.cpp")
        self.plugin("libp.so", PROBE, "-include", "future", before=PLUGIN, language="c++")
        self.run_program("clang++-19", "-std=c++20", "-stdlib=libc++", "-o", "host", "-xc++", "-",
                         *self.run_program("pkg-config", "--cflags", "--libs", "tenon").split(), input=HOST)
        printed = self.run_program("./host", env={"LD_LIBRARY_PATH": self.libdir})
        self.assertRegex(printed, "^20\ncannot reload p: .*trouble")
