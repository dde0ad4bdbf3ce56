#include "call/callback.hpp"

#include <cstring>

#include "base/platform/thread_support.hpp"
#include "function/error_handler.hpp"

namespace tenon::core {
namespace {

// One running call of a callback. It ends however the helper leaves: by returning, by throwing, or
// by a longjmp, which runs no destructors.
struct RunningCallback {
    void end() noexcept {
        if (frame) tn_error_release(tn_leave(std::exchange(frame, nullptr)));
        pinned.reset();
    }

    std::unique_ptr<HelperTable::Pinned> pinned;
    tn_frame* frame = nullptr;
};

class Callback {
public:
    Callback(tn_runtime& runtime, const HelperTable::Slot& slot, const HelperVersion& version)
        : runtime_(&runtime), slot_(slot), signature_(version.signature),
          convention_(version.function.prototype(), nullptr, nullptr),
          closure_(static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &code_)),
                   ffi_closure_free) {
        if (!closure_ ||
            ffi_prep_closure_loc(closure_.get(), convention_.cif(), receive, this, code_) != FFI_OK)
            fail(TN_SYSTEM, "libffi cannot make the code of a callback");
    }

    tn_fn pointer() const noexcept { return reinterpret_cast<tn_fn>(code_); }
    bool is_of(const tn_runtime* runtime) const noexcept { return runtime_.get() == runtime; }

private:
    // Other exceptions pass, since a library may use its own to report errors, as Lua's C++ build
    // does. AddressSanitizer would move `end` off the stack, where a longjmp must find it.
    __attribute__((no_sanitize("address"))) static void receive(ffi_cif* cif, void* result,
                                                                void** arguments, void* context) {
        const Callback& self = *static_cast<const Callback*>(context);
        const auto give_zero = [&] {
            if (cif->rtype->type != FFI_TYPE_VOID)
                std::memset(result, 0, std::max(cif->rtype->size, sizeof(ffi_arg)));
        };
        give_zero();
        RunningCallback running;
        const OnAnyExit end([](void* call) { static_cast<RunningCallback*>(call)->end(); },
                            &running);
        try {
            if (!self.begin(running)) return;
            tn_detail_mark_stack(running.frame);
            ffi_call(cif, running.pinned->version->known_by, result, arguments);
            if (!running.frame)
                fatal("a callback has been resumed after a longjmp had left it; give each fibre a "
                      "stack that is not part of a thread's own");
            throw_raised(running.frame);
        } catch (const Failure&) {
            give_zero();
            self.report_exception();
        } catch (const std::exception&) {
            give_zero();
            self.report_exception();
        }
    }

    // Pins the helper's current code and enters its gate. Returns false if there is none to call.
    bool begin(RunningCallback& running) const {
        do {
            running.end();
            bool is_dropped = false;
            running.pinned = runtime_->get<HelperTable>().pin_if_loaded(slot_, is_dropped);
            const bool fits = running.pinned && running.pinned->signature == signature_;
            if (!fits && (is_dropped || running.pinned) && !has_complained_.exchange(true))
                fail(TN_MISMATCH,
                     "a library still calls it as {}, but its plugin no longer has such a helper",
                     signature_);
            if (!fits) return false;
            running.frame = enter(running.pinned->version->owner.functions(), nullptr);
        } while (
            running.pinned->is_stale()); // A reload has replaced it during the wait at the gate.
        return true;
    }

    void report_exception() const noexcept {
        run_unattended(runtime_.get(), [&] { return "the callback " + slot_.name; }, [] { throw; });
    }

    const SharedPtr<tn_runtime> runtime_;
    const HelperTable::Slot& slot_;
    const std::string signature_;
    const PlainFunction convention_;
    void* code_ = nullptr;
    const std::unique_ptr<ffi_closure, void (*)(void*)> closure_;
    mutable std::atomic<bool> has_complained_ = false;
};

struct Callbacks {
    using Map = std::map<std::pair<const HelperTable::Slot*, std::string>, Callback>;

    Mutex mutex;
    Map all TENON_GUARDED_BY(mutex);
};

} // namespace

tn_fn callback_for(tn_runtime& runtime, const HelperTable::Slot& slot,
                   const HelperVersion& version) {
    Callbacks& callbacks = immortal<Callbacks>();
    const Callbacks::Map::key_type key(&slot, version.signature);
    if (const Lock lock(callbacks.mutex); callbacks.all.contains(key))
        return callbacks.all.at(key).pointer();
    // Making a callback takes other locks, so it is made outside this one.
    Callbacks::Map made;
    made.try_emplace(key, runtime, slot, version);
    const Lock lock(callbacks.mutex);
    callbacks.all.merge(made);
    return callbacks.all.at(key).pointer();
}

void check_callbacks_survive(const Owner& old, const Owner& next) {
    std::vector<Callbacks::Map::key_type> made;
    Callbacks& callbacks = immortal<Callbacks>();
    {
        const Lock lock(callbacks.mutex);
        for (const auto& [key, callback] : callbacks.all)
            if (callback.is_of(old.runtime())) made.push_back(key);
    }
    HelperTable& helpers = old.runtime()->get<HelperTable>();
    for (const auto& [slot, signature] : made)
        if (helpers.provides(old, *slot, signature) && !helpers.provides(next, *slot, signature))
            fail(
                TN_MISMATCH,
                "a library may still call the helper {} as {}, through a callback; go on exporting "
                "it, and give a changed function a new name",
                slot->name, signature);
}

} // namespace tenon::core
