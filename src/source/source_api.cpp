// The C functions of sources, and delayed calls of methods, which are timers that fire once.
#include "base/descriptor.hpp"
#include "function/shared_handles.hpp"
#include "source/source.hpp"

using namespace tenon::core;

tn_status tn_source_new(tn_object* queue, const tn_source_desc* desc, tn_object** source,
                        tn_error** error) noexcept {
    return guard(error, [&] {
        require(source, "the source");
        Queue& target = from<Queue>(queue);
        *source =
            explain(
                [] { return "cannot create the source"; },
                [&] { return Source::make(target, require_descriptor(desc, "the descriptor")); })
                .detach();
    });
}

tn_status tn_source_on_event(tn_object* source, tn_object* function, tn_error** error) noexcept {
    return guard(error, [&] { from<Source>(source).set_handler(function, false); });
}

tn_status tn_source_on_cancel(tn_object* source, tn_object* function, tn_error** error) noexcept {
    return guard(error, [&] { from<Source>(source).set_handler(function, true); });
}

tn_status tn_source_cancel(tn_object* source, tn_error** error) noexcept {
    if (SparingHandles::spares(source)) return TN_OK;
    return guard(error, [&] { from<Source>(source).cancel(); });
}

bool tn_source_is_cancelled(const tn_object* source) noexcept {
    const Source* const state = try_from<Source>(source);
    return state && state->is_cancelled();
}

tn_status tn_source_merge(tn_object* source, uint64_t data, tn_error** error) noexcept {
    return guard(error, [&] {
        Source& state = from<Source>(source);
        if (!state.takes_data())
            fatal(fmt::format("data was merged into a {}, which is not a data source",
                              state.kind_name()));
        state.merge(data);
    });
}

tn_status tn_source_set_timer(tn_object* source, int64_t first_ns, int64_t interval_ns,
                              tn_error** error) noexcept {
    return guard(error, [&] { from<Source>(source).set_timer(first_ns, interval_ns); });
}

tn_status tn_source_on_event_method(tn_object* source, const tn_method_desc* method,
                                    tn_error** error) noexcept {
    return guard(error, [&] {
        Source& state = from<Source>(source);
        state.set_method(std::make_shared<const Handler>(require_descriptor(method, "the method")));
    });
}

tn_status tn_queue_after_method(tn_object* queue, int64_t delay_ns, const tn_method_desc* method,
                                tn_error** error) noexcept {
    return guard(error, [&] {
        Queue& target = from<Queue>(queue);
        const auto handler =
            std::make_shared<const Handler>(require_descriptor(method, "the method"));
        if (Source::Handover::repeats_delayed_call(*handler, delay_ns)) return;
        const tn_source_desc desc{sizeof desc, TN_SOURCE_TIMER, nullptr, 0, nullptr, delay_ns, 0};
        const ExternalRef<Source> timer = Source::make(target, desc);
        timer->allow_early_release();
        Source::Handover::note_delayed_call(*timer);
        timer->keep_until_delivery();
        try {
            timer->set_method(handler);
        } catch (...) {
            timer->cancel();
            throw;
        }
        timer->activate();
    });
}
