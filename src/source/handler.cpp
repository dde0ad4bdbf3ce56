#include "source/handler.hpp"

#include "base/descriptor.hpp"
#include "call/method.hpp"
#include "type/class.hpp"

namespace tenon::core {
namespace {

// Marks a handler as running on this thread, for the length of a scope.
struct RunningHandler {
    explicit RunningHandler(const Handler& which) noexcept
        : handler(which), outer(std::exchange(innermost, this)) {}
    RunningHandler(const RunningHandler&) = delete;
    RunningHandler& operator=(const RunningHandler&) = delete;
    ~RunningHandler() { leave_scope(innermost, this, &RunningHandler::outer); }

    static inline constinit thread_local const RunningHandler* innermost = nullptr;

    const Handler& handler;
    const RunningHandler* outer;
};

// Finds the method by the address of its code, or else by name. The address comes first because a
// C++ caller gives the method's C++ name, and the type may export it under another.
Members::BoundMethod find_method(const Layout& layout, const tn_method_desc& desc) {
    const char* const name = require_name(desc.name, "the method's name");
    for (const auto& [exported, entry] : layout.members.own_methods().entries)
        if (desc.code && entry.callable.typed() == desc.code)
            return layout.require_method(exported);
    if (!layout.members.method(find_quark(name)) && desc.code)
        fail(TN_NOT_FOUND,
             "{0} does not export a method {1}; add .method<...>(\"{1}\") to the type, so that "
             "a reload can find it in the new code",
             layout.name(), name);
    return layout.require_method(name);
}

} // namespace

Handler::Handler(tn_object& function, std::string source)
    : source_(std::move(source)), function_(OwnedValue::share(TN_KIND_FUNCTION, &function)),
      pin_(std::in_place, function, TN_HOLDER_SOURCE, source_) {}

Handler::Handler(const tn_method_desc& method) {
    const Home home = running_home();
    const HomeScope* const scope = HomeScope::of_innermost_frame();
    const bool is_own = home.object && (!method.object || method.object == home.object);
    if (!method.object && !is_own)
        fail(TN_WRONG_STATE, "no object's code is running; say whose method it is");
    const HomeScope* const spare = is_own ? HomeScope::of_spare_state(home.state) : nullptr;
    const bool is_new = is_own && home.object->phase == Object::Phase::Building;
    Object& object = is_new ? *home.object : live_instance(is_own ? home.object : method.object);

    const Entry entry(enter(*object.gate, nullptr));
    const Members::BoundMethod found =
        find_method(spare ? Layout::of(*spare->klass) : layout_of(entry), method);
    const Shape& shape = found.callable.shape();
    if (shape.arity > 1 || (shape.arity == 1 && shape.parts[1]->name != "u64"))
        fail(TN_WRONG_TYPE, "the method {} is {}, and must take nothing or a u64", found.name(),
             shape.name);

    target_ = SharedPtr(&attachment<ConnectedMethods>(object));
    method_ = intern(found.name());
    const bool is_start = is_own && scope && scope->purpose == HomeScope::Purpose::Starting;
    if (is_new || spare || is_start)
        origin_ = {method_, is_start, scope ? scope->run_number() : 0};
    else if (running() && running()->target() == target())
        origin_ = running()->origin_;
    if (is_new) target_->table.is_dormant = true;
    if (is_new || spare) return;
    target_->add(ConnectedMethods::Use::Event, {method_, &shape});
    counted_shape_ = &shape;
}

const Handler* Handler::running() noexcept {
    return RunningHandler::innermost ? &RunningHandler::innermost->handler : nullptr;
}

Handler::~Handler() {
    if (counted_shape_) target_->remove(ConnectedMethods::Use::Event, {method_, counted_shape_});
}

OwnedValue Handler::hold_object() const noexcept {
    return target_ ? strong_reference(target_->table) : hold_home(*function());
}

void Handler::call(const OwnedValue& object, std::uint64_t data) const {
    const tn_value argument = tn_value_uint(data);
    if (function()) return void(call_function_later(*function(), &argument));
    if (!object.handle()) return;
    const RunningHandler scope(*this);
    const Entry entry(*object.handle());
    const Members::BoundMethod found = layout_of(entry).require_method(text_of(method_));
    call_method(*object.handle(), method_, &argument,
                std::min<std::size_t>(found.callable.shape().arity, 1));
}

} // namespace tenon::core
