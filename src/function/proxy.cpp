#include "function/proxy.hpp"

#include "function/new_function.hpp"

namespace tenon::core {
namespace {

class WrappedCode final : public DynamicCode {
public:
    WrappedCode(std::size_t arity, std::function<OwnedValue(bridge::Values)> code)
        : arity_(arity), code_(std::move(code)) {}

private:
    OwnedValue run(void* /*state*/, const tn_value* arguments) const override {
        return code_({arguments, arity_});
    }

    const std::size_t arity_;
    const std::function<OwnedValue(bridge::Values)> code_;
};

} // namespace

bridge::SharedChannel channel_of(const tn_object& object) noexcept {
    if (Proxy* const proxy = find_attachment<Proxy>(object)) return proxy->channel();
    if (Arena::of(object).kind != Arena::Kind::Functions) return nullptr;
    const auto* const code =
        dynamic_cast<const FunctionProxy*>(Function::of(object).callable.dynamic_code());
    return code ? code->channel : nullptr;
}

OwnedValue ask(bridge::Channel& channel, const bridge::Request& request) {
    tn_value result = tn_value_none();
    if (tn_error* const error = channel.request(request, result)) throw Failure(error);
    return OwnedValue(result);
}

OwnedValue ask(const tn_object& proxy, Operation operation, std::string_view name,
               bridge::Values arguments) {
    const std::string& type = Arena::of(proxy).name;
    const bridge::SharedChannel channel = channel_of(proxy);
    if (!channel) fail(TN_WRONG_STATE, "the {} is being destroyed", type);
    return ask(*channel, {operation, name, arguments, type});
}

OwnedValue make_dynamic_function(const Owner& owner, const Shape& call,
                                 std::unique_ptr<DynamicCode> code) {
    const tn_function_desc desc{sizeof desc,
                                call.id,
                                TN_FUNCTION_DETACHED,
                                code->as_call(),
                                DynamicCode::invoke,
                                code.get(),
                                [](void* context) { delete static_cast<DynamicCode*>(context); }};
    Object& made = make_function(owner, desc);
    std::ignore = code.release();
    return OwnedValue(tn_value_view(TN_KIND_FUNCTION | TN_VALUE_OWNED, &made, 0));
}

OwnedValue make_dynamic_function(const Owner& owner, const Shape& call,
                                 std::function<OwnedValue(bridge::Values)> code) {
    return make_dynamic_function(owner, call,
                                 std::make_unique<WrappedCode>(call.arity, std::move(code)));
}

OwnedValue HostProcess::ask(std::string_view name,
                            std::initializer_list<tn_value> arguments) const {
    return core::ask(*channel, {Operation::Isolation, name, arguments});
}

} // namespace tenon::core
