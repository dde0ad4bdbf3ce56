#include "proxy/proxies.hpp"

#include "base/limits.hpp"
#include "convert/convert.hpp"
#include "dispatch/object_queue.hpp"
#include "export/exports.hpp"
#include "proxy/description.hpp"
#include "type/allocation.hpp"
#include "type/build.hpp"
#include "type/current_class.hpp"
#include "type/registry.hpp"

namespace tenon::core {
namespace {

class ForwardedFunction final : public FunctionProxy {
public:
    ForwardedFunction(bridge::SharedChannel to, const Shape& call)
        : FunctionProxy(std::move(to)), call_(call) {}

private:
    OwnedValue run(void* /*state*/, const tn_value* arguments) const override {
        const OwnedValue result = ask(*channel, {Operation::Call, {}, {arguments, call_.arity}});
        return result_from_elsewhere(result.get(), call_);
    }

    const Shape& call_;
};

// Begins a call on the class that `code` has for the type, or returns null if it has none. After a
// reload it may have two, of which the type's current class is the one to use.
tn_frame* enter_own_class(Owner& code, const std::string& name) {
    const Arena* const named = code.find(name);
    const tn_type* type = named ? &Class::of(named).type : nullptr;
    if (!type || !type->is_listed) return nullptr;
    if (type->current.load())
        if (tn_frame* const frame = try_enter_class(*type)) {
            if (&Class::of(frame->gate).owner() == &code) return frame;
            tn_leave(frame);
        }
    // A reload may have taken the class away while this thread waited at the gate.
    const Arena* const still_named = code.find(name);
    return still_named ? enter(*still_named, nullptr) : nullptr;
}

} // namespace

std::vector<Class*> add_proxy_classes(Owner& owner, const Definitions& definitions) {
    std::vector<Class*> classes = add_classes(owner, definitions);
    for (Class* each : classes) {
        const Entry entry(enter(*each, nullptr));
        build(*each);
    }
    return classes;
}

const tn_type& ProxyTypes::type_for(std::string_view description) {
    std::string scope;
    {
        const Lock lock(mutex_);
        if (is_closed_) fail_runtime_closed();
        if (const auto known = by_description_.find(description); known != by_description_.end())
            return *known->second.type;
        if (by_description_.size() >= limits::proxy_types)
            fail(TN_LIMIT, "a runtime knows {} types of other processes at most",
                 limits::proxy_types);
        scope = fmt::format("#{}", ++made_);
    }
    const auto owner = SharedPtr<Owner>::make(&runtime);
    Registry& registry = runtime.get<Registry>();
    const auto discard = [&] {
        registry.publish(scope, owner.get(), nullptr);
        owner->withdraw();
        Owner::collect();
    };
    const tn_type* type = nullptr;
    try {
        const Definitions definitions = read_description(description, {}, scope);
        if (definitions.empty()) fail(TN_INVALID_ARGUMENT, "it names no type");
        const std::vector<Class*> classes = add_proxy_classes(*owner, definitions);
        registry.publish(classes);
        const Lock lock(mutex_);
        if (is_closed_) fail_runtime_closed();
        const auto [entry, is_new] = by_description_.try_emplace(
            std::string(description), Described{owner, &classes.back()->type});
        type = entry->second.type;
        if (is_new) return *type;
    } catch (...) {
        discard();
        throw;
    }
    discard(); // Another thread has been quicker.
    return *type;
}

void ProxyTypes::at_close(Action action) {
    const Lock lock(mutex_);
    if (is_closed_) fail_runtime_closed();
    std::erase_if(actions_, [](const Action& each) { return each.expired(); });
    actions_.push_back(std::move(action));
}

void ProxyTypes::close() noexcept {
    std::vector<Action> actions;
    std::map<std::string, Described, std::less<>> all;
    {
        const Lock lock(mutex_);
        is_closed_ = true;
        all.swap(by_description_);
        actions.swap(actions_);
    }
    for (const Action& each : actions)
        if (const auto action = each.lock()) (*action)();
    for (const auto& [description, each] : all) {
        runtime.get<Registry>().publish("#", each.owner.get(), nullptr);
        each.owner->withdraw();
    }
    if (!all.empty()) Owner::collect();
}

std::string describe_for_proxy(tn_object& object) {
    if (Arena::of(object).kind == Arena::Kind::Functions) return function_shape(&object).name;
    const Entry entry(enter(*live_instance(&object).gate, nullptr));
    DescriptionWriter writer;
    // A reload's new child process must know the object as it will be once that reload is done.
    const Layout* const next = Class::of(entry).bindings.expected_layout();
    writer.add(next ? *next : layout_of(entry));
    return writer.text();
}

OwnedValue make_proxy(tn_runtime& runtime, Owner* code, std::string_view description,
                      bridge::SharedChannel channel) {
    std::shared_ptr<Pin> pin;
    tn_frame* frame = nullptr;
    explain([] { return "an object's description"; },
            [&] {
                const auto [name, plugin] = last_described_type(description);
                if (code)
                    pin = std::make_shared<Pin>(*code, TN_HOLDER_OBJECT, text_of(intern(name)));
                if (code && plugin == code->plugin()) frame = enter_own_class(*code, name);
                if (frame)
                    pin.reset();
                else
                    frame = enter_class(runtime.get<ProxyTypes>().type_for(description));
            });
    const Entry entry(frame);
    Object& object = allocate_object(Class::of(entry));
    object.set_phase(Object::Phase::Live);
    OwnedValue made = OwnedValue::adopt(&object);
    attachment<Proxy>(object).exchange({std::move(channel), std::move(pin)});
    return made;
}

OwnedValue make_function_proxy(Owner* code, const Shape& call, bridge::SharedChannel channel) {
    if (call.form != Shape::Form::Call)
        fail(TN_INVALID_ARGUMENT, "{:.200} is not the signature of a function", call.name);
    std::optional<Pin> pin;
    if (code) pin.emplace(*code, TN_HOLDER_CALL, "call");
    return make_dynamic_function(code ? *code : Owner::hosts(), call,
                                 std::make_unique<ForwardedFunction>(std::move(channel), call));
}

void exchange_targets(Object& proxy, Object& other) {
    Proxy& one = *find_attachment<Proxy>(proxy);
    Proxy& two = *find_attachment<Proxy>(other);
    if (tn_error* const error = two.channel()->stand_for(proxy)) throw Failure(error);
    two.exchange(one.exchange(two.exchange({})));
}

void redirect(Object& proxy, Object& other) {
    const Entry entry(proxy);
    exchange_targets(proxy, other);
    OldSubscriptions old;
    try {
        renew_subscriptions(proxy, old);
        if (const OwnedValue queue = object_queue(*SideTable::find(proxy));
            queue.handle() && Class::of(proxy).type.is_listed)
            tell_child_of_queue(proxy, &from<Queue>(queue.handle()));
    } catch (...) {
        old.restore();
        exchange_targets(proxy, other);
        throw;
    }
}

} // namespace tenon::core
