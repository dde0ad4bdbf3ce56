// The tally plugin, as built against some other version of its header. One macro picks the change.
#include <cstdint>
#include <string>

#include <tenon/tenon.hpp>

namespace {

#ifdef RETYPED_METHOD
using Times = std::int32_t;
#else
using Times = std::int64_t;
#endif

#ifdef RETYPED_PROPERTY
using Step = bool;
#else
using Step = std::int64_t;
#endif

struct Counter {
    virtual ~Counter() = default;
#ifdef EXTRA_METHOD
    virtual void clear() {}
#endif
    virtual std::string describe() const { return {}; }
    virtual std::int64_t add(Times times) = 0;
};

#if defined(REORDERED)
TENON_INTERFACE(Counter, "demo.Counter/1", describe, add);
#elif defined(EXTRA_METHOD)
TENON_INTERFACE(Counter, "demo.Counter/1", clear, add, describe);
#elif defined(MISSING_METHOD)
TENON_INTERFACE(Counter, "demo.Counter/1", add);
#elif defined(NEXT_NUMBER)
TENON_INTERFACE(Counter, "demo.Counter/2", add, describe);
#else
TENON_INTERFACE(Counter, "demo.Counter/1", add, describe);
#endif

struct Tally : Counter {
#ifdef EXTRA_METHOD
    void clear() override { count = 0; }
#endif
    std::string describe() const override { return "skewed counts " + std::to_string(count); }
    std::int64_t add(Times times) override {
        return count += std::int64_t{times} * std::int64_t{step};
    }

#ifdef DROPPED_PROPERTY
    static constexpr Step step = 1;
#else
    Step step{1}; // NOLINT(*-bool-literals): one version makes it a bool.
#endif
    std::int64_t count = 0;
};

} // namespace

#ifdef NAMESAKE
TENON_PLUGIN("namesake", "1.0.0");
#else
TENON_PLUGIN("tally", "3.0.0");
#endif

constexpr auto without_step = tenon::type<Tally>("demo.Tally")
                                  .implements<Counter>()
                                  .property<&Tally::count>("count")
                                  .reloadable();

#ifdef DROPPED_PROPERTY
TENON_EXPORT(without_step);
#else
TENON_EXPORT(without_step.property<&Tally::step>("step"));
#endif
