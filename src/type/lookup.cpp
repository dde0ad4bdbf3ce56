// The C API for finding a type by its name or id, and for the data that users attach to a type.
#include "function/error_handler.hpp"
#include "type/discovery.hpp"
#include "type/registry.hpp"

using namespace tenon::core;

namespace {

TN_SLOW const tn_type& search_everywhere(const tn_runtime& runtime, std::string_view name) {
    runtime.get<Discovery>().find_more();
    return runtime.get<Registry>().search(name, std::nullopt);
}

} // namespace

tn_status tn_runtime_type(tn_runtime* runtime, const char* name, const tn_type** type,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        const Registry& registry = service_of<Registry>(runtime);
        const std::string_view wanted = &require(name, "the name");
        const tn_type* const loaded = registry.sole(wanted);
        require(type, "the type") =
            TN_LIKELY(loaded) ? loaded : &search_everywhere(*runtime, wanted);
    });
}

const tn_type* tn_runtime_try_type(tn_runtime* runtime, const char* name) noexcept {
    if (!runtime || !name) return nullptr;
    Registry& registry = runtime->get<Registry>();
    if (const tn_type* const found = registry.sole(name)) return found;
    try {
        runtime->get<Discovery>().find_more();
        if (const auto found = registry.namesakes(name); found.size() == 1) return found.front();
    } catch (const Failure& failure) {
        report_unhandled(runtime, "an export of the host", failure);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
    return registry.sole(name);
}

const tn_type* tn_runtime_try_type_id(tn_runtime* runtime, uint32_t id) noexcept {
    return runtime ? runtime->get<Registry>().with_id(id) : nullptr;
}

tn_status tn_type_set_data(const tn_type* type, tn_quark key, tn_value value,
                           tn_error** error) noexcept {
    return guard(error, [&] {
        if (!tn_quark_text(key)) fail(TN_INVALID_ARGUMENT, "{} is not a quark", key);
        Registry& registry = require(type, "the type").runtime.get<Registry>();
        registry.set_data(*type, key, OwnedValue::copy(value));
    });
}

tn_value tn_type_data(const tn_type* type, tn_quark key) noexcept {
    tn_value value = tn_value_none();
    // The stored value is owned, so copying it only raises a count, and cannot fail.
    guard(nullptr, [&] {
        const Lock lock(types_mutex);
        if (type && type->data.contains(key))
            value = OwnedValue::copy(type->data.at(key).get()).detach();
    });
    return value;
}
