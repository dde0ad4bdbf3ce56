#include "worker.hpp"

#include <array>
#include <atomic>

namespace test {
namespace {

struct Plain : Worker {
    int version() const override { return VERSION; }
    std::int64_t bump() override { return std::atomic_ref(count).fetch_add(1) + 1; }
    int run(tenon::Function<void()> work) override {
        work();
        ++runs; // A freed state would show here.
        return VERSION;
    }
    tenon::Function<std::int64_t()> bumper() override {
        return [this] { return bump(); };
    }
    tenon::Function<int()> versioner() override {
        return [] { return VERSION; };
    }
    tenon::Boxed<Token> token() override { return tenon::Boxed(Token{VERSION}); }

    // Version 2 is too large for the cells of version 1.
    std::array<char, VERSION == 1 ? 1 : 500> padding{};
    std::int64_t count = 0;
    std::atomic<int> runs = 0;
    std::string label;
    tenon::Ref<Worker> next;

    TENON_STATE(TENON_FRESH(padding), runs);
};

// Reports each step of its life to the host, which may throw.
struct Watched : Plain {
    Watched() { report("construct", bumper()); }
    ~Watched() override { report("destroy", bumper()); } // NOLINT(*-exception-escape)

    int get_level() const {
        report("get", nullptr);
        return level;
    }
    void set_level(int value) {
        report("set", nullptr);
        level = value;
    }
    int get_runs() const { return runs; }

    void report(const std::string& what, const tenon::Function<std::int64_t()>& function) const {
        probe->event(what + " " + std::to_string(VERSION), function);
    }

    tenon::Ref<Probe> probe = tenon::Runtime::current().create<Probe>("test.Probe");
    int level = 0;

    TENON_STATE(TENON_BASE(Plain), TENON_FRESH(probe));
};

// Makes an object of a type that only its own version has.
struct Parent : Plain {
    int child_version() const { return child->version(); }

    tenon::Ref<Worker> child =
        tenon::Runtime::current().create<Worker>(VERSION == 1 ? "test.Only1" : "test.Only2");

    TENON_STATE(TENON_BASE(Plain), TENON_FRESH(child));
};

template <class T> constexpr auto worker(const char* name) {
    return tenon::type<T>(name)
        .template implements<Worker>()
        .template property<&T::count>("count")
        .template property<&T::label>("label")
        .template property<&T::next>("next");
}

} // namespace

TENON_EXPORT(worker<Plain>("test.Mover").reloadable());
TENON_EXPORT(worker<Plain>("test.Stayer"));
TENON_EXPORT(worker<Plain>(VERSION == 1 ? "test.Only1" : "test.Only2").reloadable());
TENON_EXPORT(
    worker<Parent>("test.Parent").method<&Parent::child_version>("child_version").reloadable());
TENON_EXPORT(worker<Watched>("test.Watched")
                 .property<&Watched::get_level, &Watched::set_level>("level")
                 .stored()
                 .property<&Watched::get_runs>("runs")
                 .reloadable());

} // namespace test

TENON_PLUGIN("worker", VERSION == 1 ? "1" : "2");
