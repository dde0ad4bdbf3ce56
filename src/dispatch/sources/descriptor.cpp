// Waiting to read or write. Each source polls a duplicate, so several can share a descriptor, and
// closing the original confuses nothing.
#include "dispatch/sources/manager.hpp"
#include "dispatch/sources/source.hpp"

namespace tenon::core {
namespace {

class DescriptorWatch final : public Watch {
public:
    DescriptorWatch(int descriptor, Direction direction)
        : file_(duplicate(descriptor, direction)), direction_(direction) {}

    void start(Source& source) override {
        listener_ = std::make_unique<Readiness>(*this, source);
        resume();
    }

    // Somebody else may have used it while the event waited.
    std::optional<std::uint64_t> collect(std::uint64_t) noexcept override {
        if (!wait_until_ready(file_.descriptor(), direction_, {})) return std::nullopt;
        return direction_ == Direction::Read ? bytes_to_read(file_.descriptor()).value_or(1) : 1;
    }

    void resume() noexcept override { listener_->rearm(); }

private:
    struct Readiness final : Listener {
        Readiness(const DescriptorWatch& watch, Source& told)
            : Listener(watch.file_.descriptor(), watch.direction_), source(told) {}
        void ready() noexcept override { source.merge(1); }

        Source& source;
    };

    const File file_;
    const Direction direction_;
    std::unique_ptr<Readiness> listener_;
};

} // namespace

std::unique_ptr<Watch> watch_descriptor(int descriptor, Direction direction) {
    return std::make_unique<DescriptorWatch>(descriptor, direction);
}

} // namespace tenon::core
