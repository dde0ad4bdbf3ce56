// A plugin's generations, from their opening until the dynamic linker confirms that they are gone.
#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "base/deadline.hpp"
#include "plugin/generation.hpp"
#include "plugin/report.hpp"

namespace tenon::core {

class Generations {
public:
    // On failure the generation has been retired.
    SharedPtr<Generation> open(tn_runtime& runtime, Image image, Dependencies dependencies);

    // Stops one that no name leads to, and closes it now or, if something holds it, later.
    enum class Verdict : std::uint8_t { Served, Rejected };
    static void retire(Generation& generation, Verdict verdict) noexcept;

    // Those of every generation, even if they belong to objects.
    void ask_threads_to_stop() noexcept;

    // Against every generation that is mapped.
    void check_parents(const Definitions& incoming);

    // Adds every retired generation that is still mapped.
    void describe_retired(tn_report& report);

    bool wait_until_none(Clock::time_point deadline);

private:
    struct Record {
        SharedPtr<Generation> generation;
        bool stuck = false; // Closed, but the linker has kept it.
    };

    std::list<Record> snapshot();
    void check_unmapped(Generation& closed) noexcept;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::list<Record> mapped_;
};

} // namespace tenon::core
