// Suspends calls in fibres, and resumes them in a seeded random order. Each call must keep its own
// object, error and emission, and must keep its plugin from being reloaded.
#include <algorithm>
#include <functional>
#include <iostream>
#include <random>

#include <ucontext.h>

#include <tenon/tenon.hpp>

namespace {

ucontext_t scheduler;

struct Fibre {
    ucontext_t context{};
    std::vector<char> stack = std::vector<char>(1 << 17);
    std::function<void()> body;
    bool is_done = false;
};

Fibre* running = nullptr;
int faults = 0;

void expect(bool truth, const char* what) {
    if (!truth && ++faults < 10) std::cout << "wrong: " << what << '\n';
}

void yield() { swapcontext(&running->context, &scheduler); }

void resume(Fibre& fibre) {
    running = &fibre;
    swapcontext(&scheduler, &fibre.context);
}

void start(Fibre& fibre, std::function<void()> body) {
    fibre.body = std::move(body);
    getcontext(&fibre.context);
    fibre.context.uc_stack = {fibre.stack.data(), 0, fibre.stack.size()};
    fibre.context.uc_link = &scheduler;
    makecontext(
        &fibre.context,
        [] {
            Fibre& self = *running;
            self.body();
            self.is_done = true;
        },
        0);
    resume(fibre);
}

struct Waiter {
    virtual ~Waiter() = default;
    virtual int wait(bool fails) = 0;
};
TENON_INTERFACE(Waiter, "test.Waiter/1", wait);

using Woken = tenon::Signal<"woken", void()>;

struct Sleeper : Waiter {
    int wait(bool fails) override {
        yield();
        expect(tenon::self().get<int>("number") == number, "self() after a switch");
        tenon::emit<Woken>();
        if (fails) throw std::runtime_error(std::to_string(number));
        return number;
    }

    int number = 0;
};

// The first handler stops some emissions after a switch, and the second counts the others.
void work(const tenon::Runtime& runtime, int number, int rounds) {
    const auto sleeper = runtime.create<Waiter>("test.Sleeper", {{"number", number}});
    bool stops = false;
    int heard = 0;
    const tenon::Connection first = sleeper.connect<Woken>([&] {
        yield();
        if (stops) tenon::stop_emission();
    });
    tenon::Connection second;
    if (number % 2) second = sleeper.connect<Woken>([&] { ++heard; });
    for (int round = 0; round < rounds; ++round) {
        const bool fails = round % 5 == 0;
        stops = round % 3 == 0;
        heard = 0;
        try {
            const int result = round % 7 == 0 ? sleeper.enter()->wait(fails)
                               : round % 2    ? sleeper->wait(fails)
                                              : sleeper.call("wait", fails).as<int>();
            expect(result == number && !fails, "a call's result");
        } catch (const tenon::Error& error) {
            expect(fails && error.what() == std::to_string(number), "a call's error");
        }
        expect(heard == (number % 2 && !stops), "which emission was stopped");
    }
}

// More calls end than a thread has frames, while some are always suspended.
void interleave(const tenon::Runtime& runtime) {
    std::vector<Fibre> fibres(8);
    int number = 0;
    for (Fibre& each : fibres)
        start(each, [&runtime, own = ++number] { work(runtime, own, 9000); });
    std::mt19937 random(
        7); // NOLINT(*-msc*, *-random-generator-seed): the order must be repeatable.
    while (!std::ranges::all_of(fibres, &Fibre::is_done))
        if (Fibre& next = fibres[random() % fibres.size()]; !next.is_done) resume(next);
}

void reload_around_suspended_calls(const tenon::Runtime& runtime) {
    const tenon::Plugin plugin = runtime.load(PLUGIN_DIRECTORY "/libtally1.so");
    const tenon::Ref<> tally = runtime.create("demo.Tally");
    const tenon::Connection waiting = tally.connect("notify", [](std::string_view) { yield(); });
    std::vector<Fibre> fibres(2);
    int count = 0;
    for (Fibre& each : fibres) start(each, [&] { tally.set("count", ++count); });
    for (Fibre& each : fibres) {
        const tn_status status = tn_plugin_reload(plugin.handle(), PLUGIN_DIRECTORY "/libtally2.so",
                                                  -1, nullptr, nullptr);
        expect(status != TN_OK, "a reload under a suspended call");
        resume(each);
    }
    expect(plugin.reload(PLUGIN_DIRECTORY "/libtally2.so").unmapped(),
           "a reload once the calls have ended");
}

} // namespace

TENON_EXPORT(tenon::type<Sleeper>("test.Sleeper")
                 .implements<Waiter>()
                 .property<&Sleeper::number>("number")
                 .signal<Woken>());

int main() { // NOLINT(*-exception-escape)
    const tenon::Runtime runtime;
    interleave(runtime);
    reload_around_suspended_calls(runtime);
    return faults;
}
