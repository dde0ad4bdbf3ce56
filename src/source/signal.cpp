// The watch of a source for a POSIX signal. A handler is installed for the signal for as long as
// any source watches it.
#include <map>

#include "base/platform/signal_trap.hpp"
#include "dispatch/manager.hpp"
#include "source/watch.hpp"

namespace tenon::core {
namespace {

class TrappedSignals final : EventFd, Listener {
public:
    using Sources = std::multimap<int, EventSink*>;

    TrappedSignals() : Listener(descriptor(), Direction::Read) {}

    Sources::iterator add(int signal, EventSink& source) TENON_REQUIRES(manager_access) {
        Sources added = {{signal, &source}};
        if (!sources_.contains(signal)) signal_trap::set(signal, *this);
        return sources_.insert(added.extract(added.begin()));
    }

    void remove(Sources::iterator position) noexcept TENON_REQUIRES(manager_access) {
        const int signal = position->first;
        sources_.erase(position);
        if (!sources_.contains(signal)) signal_trap::clear(signal);
    }

    bool has(int signal) const noexcept TENON_REQUIRES(manager_access) {
        return sources_.contains(signal);
    }

private:
    void ready() noexcept override TENON_REQUIRES(manager_access) {
        reset();
        int signal = 0;
        std::uint64_t count = 0;
        for (const auto& [wanted, source] : sources_) {
            if (wanted != signal) count = signal_trap::take(signal = wanted);
            source->merge(count);
        }
        rearm();
    }

    Sources sources_ TENON_GUARDED_BY(manager_access);
};

class SignalWatch final : public Watch {
public:
    explicit SignalWatch(int signal) noexcept : signal_(signal) {}
    ~SignalWatch() override {
        if (position_) immortal<TrappedSignals>().remove(*position_);
    }

    void start(EventSink& source) override TENON_REQUIRES(manager_access) {
        position_ = immortal<TrappedSignals>().add(signal_, source);
    }

private:
    const int signal_;
    std::optional<TrappedSignals::Sources::iterator> position_ TENON_GUARDED_BY(manager_access);
};

} // namespace

void raise_unless_watched(int signal) noexcept { // NOLINT(*-exception-escape): allocates nothing.
    if (!immortal<TrappedSignals>().has(signal)) signal_trap::send(signal);
}

std::unique_ptr<Watch> watch_signal(int signal) { return std::make_unique<SignalWatch>(signal); }

} // namespace tenon::core
