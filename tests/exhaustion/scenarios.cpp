// Usage: exhaustion SCENARIO once|memory|descriptors
#include <atomic>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <map>

#include <unistd.h>

#include <tenon/jit.hpp>

#include "package/contract/counter.hpp"
#include "shortage.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;
namespace jit = tenon::jit;

using Said = tenon::Signal<"said", void(std::string_view)>;

struct Part {
    std::string echo(const std::vector<std::string>& words) const { return words.back() + name; }

    std::string name;
    int size = 0;
};

std::uint64_t triple(std::uint64_t number) { return 3 * number; }

// Made before the shortage begins.
std::string directory;
std::string in_directory(const char* name) { return directory + '/' + name; }

tenon::Runtime new_runtime() {
    return step([] { return tenon::Runtime(); });
}

// What the runtime does on its own threads may have to wait for the end of the shortage.
template <class Wait> void await(Wait wait, int line = __builtin_LINE()) {
    if (step([&] { return wait(20ms); }, line)) return;
    end_shortage();
    expect(wait(30s), line);
}

void objects() {
    const tenon::Runtime runtime = new_runtime();
    const tenon::Type type = step([&] {
        return runtime.add_type(tenon::type<Part>("t.Part")
                                    .property<&Part::name>("name")
                                    .property<&Part::size>("size")
                                    .range(0, 9)
                                    .method<&Part::echo>("echo")
                                    .signal<Said>()
                                    .link("peer", "t.Part"));
    });
    const char* const name = "a name that is too long to lie inside a string";
    const auto first = step([&] { return type.create({{"name", name}}); });
    const auto second = step([&] { return runtime.create("t.Part"); });
    const auto weak = step([&] { return tenon::Weak<>(second); });
    step([&] { first.set_text("size", "7"); });
    step([&] { first.add_property("extra", name); });
    expect(step(
        [&] { return first.get<int>("size") == 7 && first.get<std::string>("extra") == name; }));
    expect(step([&] {
        return first.call("echo", std::vector<std::string>{"a", ""}).as<std::string>() == name;
    }));

    int heard = 0;
    const auto listen = [&] { return first.connect<Said>([&] { ++heard; }); };
    const tenon::Connection connections[] = {step(listen), step(listen), step(listen)};
    step([&] { first.emit<Said>(name); });
    expect(heard == 3);

    const tenon::Connection told =
        step([&] { return first.connect<tenon::Notify>([&] { ++heard; }); });
    {
        const tenon::FrozenNotify frozen = step([&] { return first.freeze_notify(); });
        step([&] { first.notify("size"); });
    }
    expect(heard == 4);

    step([&] { runtime.root().add_child("first", first); });
    expect(step([&] { return first.add_child("a_rather_long_name[*]", second); }) ==
           "a_rather_long_name[0]");
    step([&] { second.add_link("a_rather_long_way_back", {.weak = true}); });
    step([&] { second.set("a_rather_long_way_back", "/first"); });
    step([&] { first.set("peer", second); });
    expect(step([&] { return runtime.resolve("/first/peer/a_rather_long_way_back"); }) == first);
    expect(step([&] { return runtime.types("t.Part").size(); }) == 1);
    expect(step([&] { return weak.lock(); }) == second);
    first.unparent();
}

void loading() {
    const tenon::Runtime runtime = new_runtime();
    const auto plugin = step([&] { return runtime.load(PLUGIN_DIRECTORY "/libtally1.so"); });
    auto counter = step([&] { return runtime.create<demo::Counter>("demo.Tally"); });
    step([&] { counter->add(40); });
    expect(step([&] { return plugin.reload(PLUGIN_DIRECTORY "/libtally2.so"); }).moved() == 1);
    expect(step([&] { return counter->describe() == "2.0.0 counts 40"; }));
    step([&] { plugin.unload(); });
    expect(!plugin.is_loaded() && step([&] { return counter->add(2); }) == 42);
    counter = nullptr;
    await([&](auto timeout) { return plugin.wait_unmapped(timeout); });
}

// The reload converts a map, and hands over a kept member.
void state() {
    const tenon::Runtime runtime = new_runtime();
    const auto plugin = step([&] { return runtime.load(PLUGIN_DIRECTORY "/libstore1.so"); });
    const auto store = step([&] { return runtime.create("test.Store"); });
    const char* const key = "a key that is too long to lie inside a string";
    step([&] { store.call("put", key); });
    expect(step([&] { return plugin.reload(PLUGIN_DIRECTORY "/libstore2.so"); }).moved() == 1);
    expect(step([&] { return store.call("has", key).as<bool>(); }));
}

void heirs() {
    const tenon::Runtime runtime = new_runtime();
    const auto zoo = step([&] { return runtime.load(PLUGIN_DIRECTORY "/libzoo1.so"); });
    const auto farm = step([&] { return runtime.load(PLUGIN_DIRECTORY "/libfarm.so"); });
    const auto goat = step([&] { return runtime.create("farm.Goat", {{"horns", 2}}); });
    const auto says = [&](const char* text) {
        return step([&] { return goat.call("speak").as<std::string>() == text; });
    };
    step([&] { zoo.reload(PLUGIN_DIRECTORY "/libzoo2.so"); });
    expect(says(" v2 baa"));
    step([&] { runtime.reload({{zoo, PLUGIN_DIRECTORY "/libzoo1.so"}, farm}); });
    expect(says(" v1 baa") && step([&] { return goat.get<int>("horns"); }) == 2);
}

void catalogue() {
    const tenon::Runtime runtime = new_runtime();
    expect(step([&] { return runtime.scan(directory).size(); }) == 4);
    auto top = step([&] { return runtime.create("node.top"); });
    const auto base = step([&] { return runtime.plugin("base"); });
    expect(base.is_loaded());
    top = nullptr;
    step([&] { runtime.plugin("top").unload(); });
    await([&](auto timeout) { return base.wait_unmapped(timeout); });
}

void dispatch() {
    const tenon::Runtime runtime = new_runtime();
    const auto queue = step([&] { return runtime.queue("a queue with a rather long label"); });
    const auto wide = step([&] { return runtime.queue("wide", {.concurrent = true}); });
    const auto group = step([&] { return runtime.group(); });
    const auto done = step([&] { return runtime.semaphore(); });
    std::atomic<int> runs = 0;
    step([&] { queue.set_queue(wide); });
    step([&] { group.async(queue, [&] { ++runs; }); });
    step([&] { group.async(wide, [&] { ++runs; }); });
    step([&] { group.notify(queue, [&] { done.signal(); }); });
    await([&](auto timeout) { return done.wait(timeout); });
    step([&] { wide.barrier_sync([&] { ++runs; }); });
    step([&] { wide.apply(4, [&](std::size_t) { ++runs; }); });
    expect(runs == 7);

    step([&] { queue.after(1ms, [&] { done.signal(); }); });
    await([&](auto timeout) { return done.wait(timeout); });
    expect(step([&] {
               const auto future =
                   queue.submit([] { return 6; }).then(wide, [](int six) { return 7 * six; });
               await([&](auto timeout) { return future.wait(timeout); });
               return future.get();
           }) == 42);
    const auto thread = step([&] { return tenon::Thread([&] { done.signal(); }, "helper"); });
    await([&](auto timeout) { return done.wait(timeout); });
}

void sources() {
    const tenon::Runtime runtime = new_runtime();
    const auto queue = step([&] { return runtime.queue(); });
    int ends[2];
    step([&] {
        if (pipe(ends) == 0) return;
        throw std::system_error(errno, std::generic_category());
    });
    const auto try_source = [&](auto make, auto cause) {
        const auto fired = step([&] { return runtime.semaphore(); });
        const tenon::Source source = step(make);
        step([&] { source.on_event([fired] { fired.signal(); }); });
        step([&] { source.activate(); });
        step([&] { cause(source); });
        await([&](auto timeout) { return fired.wait(timeout); });
        step([&] { source.cancel(); });
    };
    using tenon::Source;
    try_source([&] { return Source::timer(queue, 0ms); }, [](auto&) {});
    try_source([&] { return Source::data(queue); }, [](auto& source) { source.merge(1); });
    try_source([&] { return Source::writable(queue, ends[1]); }, [](auto&) {});
    try_source([&] { return Source::signal(queue, SIGUSR1); }, [](auto&) { raise(SIGUSR1); });
    try_source([&] { return Source::file(queue, in_directory("libtop.so")); },
               [](auto&) { fs::permissions(in_directory("libtop.so"), fs::perms::owner_all); });
}

void code() {
    const tenon::Runtime runtime = new_runtime();
    step([&] { runtime.add_helper(tenon::helper<&triple>("t.triple")); });
    expect(step([&] { return runtime.helper("t.triple")(2).as<int>(); }) == 6);
    expect(step([&] { return runtime.helper("t.second")(8).as<int>(); }) == 4);
    const auto labs = step(
        [] { return tenon::Foreign(tenon::Library("libc.so.6"), "i64 labs(i64)", tn_jit_thunk); });
    expect(step([&] { return labs(-2).as<int>(); }) == 2);

    for (const bool interpreted : {false, true}) {
        std::uint64_t number = 1;
        const auto cache = step([&] {
            return jit::CodeCache(runtime, {.env_size = sizeof number, .interpreted = interpreted});
        });
        const auto global = step([&] { return cache.add_global<jit::I64>("number", 0); });
        for (const std::uint64_t key : {0U, 1U})
            step([&] {
                jit::Ir ir(cache);
                ir.call<&triple>(global, global);
                key == 0 ? ir.chain(1) : ir.exit(global);
                cache.compile(key, ir);
            });
        expect(step([&] { return cache.run(0, &number).value; }) == 9);
        step([&] { cache.remove(1); });
        expect(step([&] { return cache.run(0, &number).reason; }) != TN_EXIT_DONE && number == 27);
    }
}

} // namespace
} // namespace test

int main(int, char** argv) try {
    using namespace test;
    const std::map<std::string, void (*)()> scenarios = {
        {"Objects", objects},   {"Loading", loading}, {"Catalogue", catalogue},
        {"Dispatch", dispatch}, {"Sources", sources}, {"Code", code},
        {"Heirs", heirs},       {"State", state}};
    const std::map<std::string, Shortage> shortages = {{"once", Shortage::Once},
                                                       {"memory", Shortage::Memory},
                                                       {"descriptors", Shortage::Descriptors}};
    directory = fs::absolute(std::string("exhaustion-") + argv[1] + '-' + argv[2]);
    fs::remove_all(directory);
    fs::create_directory(directory);
    for (const char* each : {"libbase1.so", "libmiddle.so", "libtop.so", "libtally1.so"})
        fs::copy(fs::path(PLUGIN_DIRECTORY) / each, directory);
    return sweep(shortages.at(argv[2]), scenarios.at(argv[1])) ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
