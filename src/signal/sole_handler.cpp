// The C functions that emit a signal, and their fastest path, which calls an object's only handler.
// Every other case goes to emission.cpp.
#include "function/proxy.hpp"
#include "signal/emission.hpp"
#include "signal/handlers.hpp"

namespace tenon::core {
namespace {

// This takes so few arguments that the fast paths can jump to it.
TN_SLOW tn_status emit_plainly(tn_object* object, tn_quark signal, const tn_value* arguments,
                               size_t count, tn_error** error) noexcept {
    return emit_by_shortcut(object, signal, 0, arguments, count, nullptr, error);
}

// Pops the emitter's `frame`, and the handler's if that has been pushed, and starts the emission
// again with emit_by_shortcut().
TN_SLOW tn_status back_out(tn_frame* frame, tn_quark signal, const tn_value* arguments,
                           size_t count, tn_error** error) noexcept {
    tn_object* const object = frame->object;
    if (tn_this_thread.top != frame + 1) tn_leave(frame + 1);
    for (auto& each : hazards_of(frame)) each.store(nullptr, std::memory_order_release);
    tn_leave(frame);
    return emit_plainly(object, signal, arguments, count, error);
}

// Ends the emitter's `frame` and the handler's frame above it, when call_sole() finds the
// thread's attention word set or another fibre's frames above them. Returns any error that the
// handler has raised.
TN_SLOW tn_status leave_sole_slow(tn_frame* frame, tn_error** error) noexcept {
    return guard(error, [&] {
        const Entry entry(frame);
        const Hazard on_target(*frame, 0);
        const Hazard on_connection(*frame, 1);
        Entry(frame + 1).check();
    });
}

// Calls a sole handler, whose frame is above the emitter's `frame`, and then ends both frames.
template <bool IsMethod>
TN_INLINE tn_status call_sole(tn_frame* frame, const tn_shortcut& handler, void* state,
                              const tn_value* arguments, tn_error** error) noexcept {
    tn_detail_mark_stack(frame);
    tn_detail_mark_stack(frame + 1);
    emission_depth = 1;
    handler.invoke(handler.call, state, arguments);
    --emission_depth; // Another fibre may have begun an emission meanwhile.
    if (TN_UNLIKELY(attention_bits()) || TN_UNLIKELY(tn_this_thread.top != frame + 2))
        return leave_sole_slow(frame, error);
    // The attention word is zero, so the handler's frame needs no clean-up, and both can be popped.
    if (IsMethod) hazards_of(frame)[0].store(nullptr, std::memory_order_release);
    hazards_of(frame)[1].store(nullptr, std::memory_order_release);
    tn_detail_set_mark(frame + 1, 0);
    tn_detail_set_mark(frame, 0);
    __atomic_store_n(&tn_this_thread.top, frame, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (TN_UNLIKELY(attention_bits())) tn_leave_slow(frame);
    return TN_OK;
}

TN_SLOW tn_status back_out_to_borrow(tn_frame* frame, const tn_connection& sole,
                                     const tn_value* arguments, size_t count,
                                     tn_error** error) noexcept {
    sole.target->table.add_borrower();
    return back_out(frame, sole.signal, arguments, count, error);
}

// Goes on with emit_to_sole(), for a handler that is a method.
TN_INLINE tn_status emit_to_method(tn_frame* frame, const tn_connection& sole,
                                   const tn_value* arguments, size_t count,
                                   tn_error** error) noexcept {
    if (TN_UNLIKELY(!sole.target->table.borrow(hazards_of(frame)[0])))
        return back_out_to_borrow(frame, sole, arguments, count, error);
    Object& target = *sole.target_object;
    const tn_gate& gate = *target.gate;
    push_frame_at(frame + 1, &gate, &target);
    if (is_closed(gate)) return back_out(frame, sole.signal, arguments, count, error);
    // The arguments have been checked for the signal, and so for the signature that the method had
    // when it was connected. Each signature has its own array of checks.
    const tn_shortcut& method = gate.methods.entries[sole.method & gate.methods.mask];
    if (TN_UNLIKELY(method.name != sole.method) || TN_UNLIKELY(method.sieves != sole.method_checks))
        return back_out(frame, sole.signal, arguments, count, error);
    tn_detail_note_code(frame + 1, reinterpret_cast<std::uintptr_t>(method.call));
    return call_sole<true>(frame, method, static_cast<char*>(target.state) + method.offset,
                           arguments, error);
}

// This is the fastest path, for an emission that is not nested and has one handler, as most are. It
// pushes the same frames and sets the same hazard as the other paths. It makes no call but the
// handler's, and so has few registers to save.
// There is a version for one argument, which needs no loop over the arguments.
template <Handlers::Sole Kind, bool HasOneArgument>
[[gnu::noinline]] tn_status emit_to_sole(tn_object* object, tn_quark signal,
                                         const tn_value* arguments, size_t count, tn_error** error,
                                         const Handlers& handlers) noexcept {
    if (HasOneArgument) count = 1;
    tn_frame* const frame = tn_this_thread.top;
    if (TN_UNLIKELY(emission_depth != 0) ||
        TN_UNLIKELY(reinterpret_cast<std::uintptr_t>(frame) + sizeof *frame >=
                    reinterpret_cast<std::uintptr_t>(tn_this_thread.limit)))
        return emit_plainly(object, signal, arguments, count, error);

    const Class& of = Class::of(*object);
    push_frame_at(frame, &of, object);
    const tn_connection* const sole = handlers.read_sole(Kind, hazards_of(frame)[1]);
    if (is_closed(of) || TN_UNLIKELY(of.has_class_handlers) || TN_UNLIKELY(!sole) ||
        TN_UNLIKELY(sole->signal != signal) || !tn_shortcut_takes(&sole->direct, arguments, count))
        return back_out(frame, signal, arguments, count, error);
    if constexpr (Kind == Handlers::Sole::Method)
        return emit_to_method(frame, *sole, arguments, count, error);

    Object& handler = *static_cast<Object*>(sole->function.handle());
    const tn_gate& gate = *handler.gate;
    const Function& function = *static_cast<const Function*>(handler.inline_state());
    push_frame_at(frame + 1, &gate, &handler);
    if (is_closed(gate) || TN_UNLIKELY(function.revoked.load(std::memory_order_relaxed)))
        return back_out(frame, signal, arguments, count, error);
    return call_sole<false>(frame, sole->direct, function.context, arguments, error);
}

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_object_emit(tn_object* object, const char* signal, const char* detail,
                         const tn_value* arguments, size_t count, tn_value* result,
                         tn_error** error) noexcept {
    // Every connection's detail has been interned, so a detail that has no quark matches none.
    const tn_quark quark = tn_quark_find(signal);
    if (quark != 0 && !(detail && object && is_proxy(*object)))
        return tn_object_emit_quark(object, quark, tn_quark_find(detail), arguments, count, result,
                                    error);
    return emit_by_name(object, signal, detail, arguments, count, result, error);
}

tn_status tn_object_emit_quark(tn_object* object, tn_quark signal, tn_quark detail,
                               const tn_value* arguments, size_t count, tn_value* result,
                               tn_error** error) noexcept {
    if (TN_UNLIKELY(!object) || TN_UNLIKELY(detail != 0) || TN_UNLIKELY(result))
        return emit_by_shortcut(object, signal, detail, arguments, count, result, error);
    using enum Handlers::Sole;
    const Handlers* const handlers = find_attachment<Handlers>(*object);
    const Handlers::Sole kind = TN_LIKELY(handlers) ? handlers->sole_kind() : None;
    if (TN_LIKELY(kind == Function))
        return TN_LIKELY(count == 1) ? emit_to_sole<Function, true>(object, signal, arguments,
                                                                    count, error, *handlers)
                                     : emit_to_sole<Function, false>(object, signal, arguments,
                                                                     count, error, *handlers);
    if (TN_LIKELY(kind == Method))
        return TN_LIKELY(count == 1)
                   ? emit_to_sole<Method, true>(object, signal, arguments, count, error, *handlers)
                   : emit_to_sole<Method, false>(object, signal, arguments, count, error,
                                                 *handlers);
    return emit_plainly(object, signal, arguments, count, error);
}
