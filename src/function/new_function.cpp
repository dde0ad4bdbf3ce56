#include "function/new_function.hpp"

#include "base/descriptor.hpp"
#include "function/error_handler.hpp"
#include "function/pending_work.hpp"
#include "lifetime/module.hpp"

namespace tenon::core {
namespace {

// A function that owns the context that the user has given it.
struct UserFunction final : Function {
    UserFunction(const Shape& shape, const tn_function_desc& desc, Home made_in,
                 const InvokedCode* code) noexcept
        : destroy_context(desc.destroy) {
        home = made_in;
        callable = code ? Callable(shape, code->as_call(), DynamicCode::invoke)
                        : Callable(shape, desc.call, desc.invoke);
        context = desc.context;
    }

    void destroy(const Entry& entry) noexcept override;

    void (*destroy_context)(void*);
};

static_assert(sizeof(UserFunction) <= built_in_state_bytes);

// The user's `destroy_context` may use the state of the object that created this function (its
// home). So if that object still lives, this keeps it alive, and keeps the function in the object's
// Closures list, until `destroy_context` has returned.
void UserFunction::destroy(const Entry& entry) noexcept {
    {
        const auto weak = SharedPtr<SideTable>::adopt(weak_home);
        Closures* const list = weak          ? weak->find<Closures>()
                               : home.object ? find_attachment<Closures>(*home.object)
                                             : nullptr;
        const OwnedValue held = weak ? strong_reference(*weak) : OwnedValue::adopt(home.object);
        if (!held.handle() && list) list->remove(*this);
        if (!held.handle()) home = {};
        delete dynamic_cast<const InvokedCode*>(callable.dynamic_code());
        if (destroy_context) destroy_context(context);
        if (held.handle()) list->remove(*this);
        home = {};
    }
    if (Arena& arena = Arena::of(entry.frame().gate); is_stray)
        ++arena.finished_work, --arena.pending_work;
    report_raised(entry);
}

} // namespace

Object& make_function(const Owner& owner, const tn_function_desc& desc) {
    const Shape& shape = Shape::from_id(desc.shape);
    if (shape.form != Shape::Form::Call || (!desc.call && !desc.invoke))
        fail(TN_INVALID_ARGUMENT, "a function needs code and the shape of a call");
    const Home home = desc.flags & TN_FUNCTION_DETACHED ? Home() : running_home();
    const HomeScope* const scope = HomeScope::of_innermost_frame();
    const bool is_weak = home.object && scope && scope->purpose == HomeScope::Purpose::Starting;

    const bool is_stray =
        !(desc.flags & TN_FUNCTION_DETACHED) && !home.object && makes_strays(owner);

    auto code = desc.call ? nullptr : std::make_unique<InvokedCode>(shape, desc.invoke, nullptr);
    const Entry entry(enter(owner.functions(), nullptr));
    Object& object = allocate_built_in(owner.functions());
    auto* const function = new (object.state) UserFunction(shape, desc, home, code.get());
    try {
        if (home.object) attachment<Closures>(*home.object).add(*function);
    } catch (...) {
        free_built_in(owner.functions(), object);
        throw;
    }
    std::ignore = code.release(); // The function owns it now.
    function->is_stray = is_stray;
    if (is_stray) ++owner.functions().pending_work;
    if (is_weak)
        function->weak_home = tn_weak_retain(SideTable::find(*home.object));
    else
        tn_object_retain(home.object);
    object.set_phase(Object::Phase::Live);
    return object;
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_function_new(tn_module* module, const tn_function_desc* desc, tn_object** function,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(function, "the function");
        require_descriptor(desc, "the descriptor");
        const tn_fn code = desc->call ? desc->call : reinterpret_cast<tn_fn>(desc->invoke);
        *function = &make_function(owner_of_code(module, code), *desc);
    });
}
