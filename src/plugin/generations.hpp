// A plugin's generations, from their opening until the dynamic linker confirms that they are gone.
#pragma once

#include <list>

#include "base/deadline.hpp"
#include "gate/turn.hpp"
#include "plugin/generation.hpp"
#include "plugin/report.hpp"

namespace tenon::core {

class Generations {
public:
    // Makes and opens a generation. If that fails, the generation is retired as rejected.
    SharedPtr<Generation> open(tn_runtime& runtime, Image image, Dependencies dependencies);

    // Runs the init hook of one of this plugin's generations. From then on, an earlier generation's
    // shutdown hook is put off until this generation has shut down, because it might undo what the
    // init hook has done.
    void set_up(Generation& generation);

    // Runs the generation's shutdown hook now, without waiting for the generation to be closed.
    // Then runs any earlier generations' shutdown hooks that were put off until this one had run.
    void shut_down_early(Generation& generation) noexcept;

    // Says why a generation is retired. Replaced means that it was in use until an unload or a
    // reload. Rejected means that it never came into use.
    enum class Reason : std::uint8_t { Replaced, Rejected };

    // Runs the stop hook of a generation that no longer serves any type. The generation is then
    // closed, either at once or when the last thing that keeps it mapped has gone.
    static void retire(Generation& generation, Reason reason) noexcept;

    // Asks the threads that any mapped generation has started with tn_thread_start to stop. This
    // includes threads that belong to an object, which a reload does not ask.
    void ask_threads_to_stop() noexcept;

    std::vector<SharedPtr<Generation>> mapped();

    // If `retired` is isolated and only Tenon's own work still holds it, waits until its process
    // has gone. Does nothing if the generation has not been retired.
    void wait_for_process_to_end(const Generation& retired) noexcept;

    // Adds to the report each retired generation that is still mapped, with what holds it.
    void describe_retired(tn_report& report);

    // Returns false if a generation is still mapped at the deadline, or is to stay so for ever.
    bool wait_until_none(Clock::time_point deadline);

private:
    struct Record {
        SharedPtr<Generation> generation;
        // True if the library is closed, but the dynamic linker keeps it mapped.
        bool stuck = false;

        // Orders the generations by when set_up() last succeeded for them: later is higher. The
        // number is zero until the first success.
        std::uint64_t set_up_number = 0;
        enum class Phase : std::uint8_t {
            Open,
            AwaitsShutdown,
            ShutDown,
            Closing
        } phase = Phase::Open;
    };

    std::list<Record> snapshot();
    void finish(Generation& closed) noexcept;
    void run_due_shutdowns() noexcept;
    void close_libraries() noexcept;
    Record* find(const Generation& generation) noexcept TENON_REQUIRES(mutex_);
    Record* next_to_shut_down() noexcept TENON_REQUIRES(mutex_);
    void check_unmapped(Generation& closed) noexcept;

    Turnstile setting_up_; // Lets only one init hook or shutdown hook of this plugin run at a time.

    Mutex mutex_;
    std::uint64_t set_ups_ TENON_GUARDED_BY(mutex_) = 0;
    Condition changed_;
    std::list<Record> mapped_ TENON_GUARDED_BY(mutex_);

    // Generations that Tenon keeps mapped for ever leave `mapped_` when they close, and are only
    // counted.
    std::size_t kept_count_ TENON_GUARDED_BY(mutex_) = 0;
    const Generation* latest_kept_ TENON_GUARDED_BY(mutex_) = nullptr;
};

} // namespace tenon::core
