// A plugin's generations, from their opening until the dynamic linker confirms that they are gone.
#pragma once

#include <list>

#include "base/deadline.hpp"
#include "plugin/generation.hpp"
#include "plugin/report.hpp"

namespace tenon::core {

class Generations {
public:
    // Makes and opens a generation. If that fails, the generation is retired as rejected.
    SharedPtr<Generation> open(tn_runtime& runtime, Image image, Dependencies dependencies);

    // A generation is replaced by an unload or a reload, and rejected if it never came into use.
    enum class Reason : std::uint8_t { Replaced, Rejected };

    // Runs the stop hook of a generation that no type leads to. It is closed now or, if something
    // holds it, when that lets go.
    static void retire(Generation& generation, Reason reason) noexcept;

    // Asks the threads of every generation to stop, even those that objects have started.
    void ask_threads_to_stop() noexcept;

    std::vector<SharedPtr<Generation>> mapped();

    // Adds to the report each retired generation that is still mapped, with what holds it.
    void describe_retired(tn_report& report);

    // Returns false if a generation is still mapped at the deadline.
    bool wait_until_none(Clock::time_point deadline);

private:
    struct Record {
        SharedPtr<Generation> generation;
        bool stuck = false; // It has been closed, but the dynamic linker keeps it mapped.
    };

    std::list<Record> snapshot();
    void check_unmapped(Generation& closed) noexcept;

    Mutex mutex_;
    Condition changed_;
    std::list<Record> mapped_ TENON_GUARDED_BY(mutex_);
};

} // namespace tenon::core
