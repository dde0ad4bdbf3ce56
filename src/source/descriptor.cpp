// Detects the events of read and write sources. Each source polls its own duplicate of the file
// descriptor, so several sources can share a descriptor, and closing the original does not disturb
// them.
#include "dispatch/manager.hpp"
#include "source/watch.hpp"

namespace tenon::core {
namespace {

class DescriptorWatch final : public Watch {
public:
    DescriptorWatch(int descriptor, Direction direction)
        : file_(duplicate(descriptor, direction)), direction_(direction) {}

    void start(EventSink& source) override TENON_REQUIRES(manager_access) {
        listener_ = std::make_unique<Readiness>(*this, source);
        resume();
    }

    // Returns the bytes that can be read (1 if that is unknown, or for a write source), or nullopt
    // if the descriptor is no longer ready. It polls again because other code may have read or
    // written while the event was queued.
    std::optional<std::uint64_t> collect(std::uint64_t) noexcept override {
        if (!wait_until_ready(file_.descriptor(), direction_, {})) return std::nullopt;
        return direction_ == Direction::Read ? bytes_to_read(file_.descriptor()).value_or(1) : 1;
    }

    void resume() noexcept override TENON_REQUIRES(manager_access) { listener_->rearm(); }

private:
    struct Readiness final : Listener {
        Readiness(const DescriptorWatch& watch, EventSink& told)
            : Listener(watch.file_.descriptor(), watch.direction_), source(told) {}
        void ready() noexcept override { source.merge(1); }

        EventSink& source;
    };

    const File file_;
    const Direction direction_;
    std::unique_ptr<Readiness> listener_ TENON_GUARDED_BY(manager_access);
};

} // namespace

std::unique_ptr<Watch> watch_descriptor(int descriptor, Direction direction) {
    return std::make_unique<DescriptorWatch>(descriptor, direction);
}

} // namespace tenon::core
