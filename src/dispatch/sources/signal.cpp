// The process's signals. Each is trapped for as long as it has a source.
#include <map>

#include "base/platform/signal_trap.hpp"
#include "dispatch/sources/manager.hpp"
#include "dispatch/sources/source.hpp"

namespace tenon::core {
namespace {

class TrappedSignals final : Bell, Listener {
public:
    using Sources = std::multimap<int, Source*>;

    TrappedSignals() : Listener(descriptor(), Direction::Read) {}

    Sources::iterator add(int signal, Source& source) {
        Sources added = {{signal, &source}};
        if (!sources_.contains(signal)) signal_trap::set(signal, *this);
        return sources_.insert(added.extract(added.begin()));
    }

    void remove(Sources::iterator position) noexcept {
        const int signal = position->first;
        sources_.erase(position);
        if (!sources_.contains(signal)) signal_trap::clear(signal);
    }

private:
    void ready() noexcept override {
        reset();
        int signal = 0;
        std::uint64_t count = 0;
        for (const auto& [wanted, source] : sources_) {
            if (wanted != signal) count = signal_trap::take(signal = wanted);
            source->merge(count);
        }
        rearm();
    }

    Sources sources_;
};

class SignalWatch final : public Watch {
public:
    explicit SignalWatch(int signal) noexcept : signal_(signal) {}
    ~SignalWatch() override {
        if (position_) immortal<TrappedSignals>().remove(*position_);
    }

    void start(Source& source) override {
        position_ = immortal<TrappedSignals>().add(signal_, source);
    }

private:
    const int signal_;
    std::optional<TrappedSignals::Sources::iterator> position_;
};

} // namespace

std::unique_ptr<Watch> watch_signal(int signal) { return std::make_unique<SignalWatch>(signal); }

} // namespace tenon::core
