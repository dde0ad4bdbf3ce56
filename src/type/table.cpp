#include "type/table.hpp"

#include "base/descriptor.hpp"
#include "value/matching.hpp"

using namespace tenon::core;

const tn_table::Entry* tn_table::find(std::string_view method) const noexcept {
    const auto found = entries.find(method);
    return found != entries.end() && found->second.callable.typed() ? &found->second : nullptr;
}

void tn_table::set(const Method& method) {
    const Entry entry{method.callable, level, method.description, method.native};
    Entry& known = entries.try_emplace(text_of(method.name), entry).first->second;
    if (!is_callable_as(method.callable.shape(), known.callable.shape()))
        fail(TN_MISMATCH, "method {} is {} here and {} in what it replaces", text_of(method.name),
             method.callable.shape().name, known.callable.shape().name);
    known = {entry.callable, level,
             entry.description.empty() ? known.description : entry.description, entry.native};
}

const tn_type* tn_table_type(const tn_table* table) noexcept {
    return table ? table->type : nullptr;
}

tn_fn tn_table_get(const tn_table* table, const char* method) noexcept {
    const tn_table::Entry* const found = table && method ? table->find(method) : nullptr;
    return found && !found->callable.is_dynamic() ? found->callable.typed() : nullptr;
}

tn_status tn_table_set(tn_table* table, const char* method, const char* signature, tn_fn call,
                       tn_error** error) noexcept {
    return guard(error, [&] {
        if (!require(table, "the table").is_open)
            fail(TN_WRONG_STATE, "only an initialiser may change a table of {}",
                 text_of(table->interface));
        if (!call) fail(TN_INVALID_ARGUMENT, "the function is null");
        const Method added{intern(require_name(method, "the method's name")),
                           {Shape::parse_call(signature), call, nullptr},
                           {}};
        // C code calls the function that it replaces directly, so nothing could convert for it.
        if (const tn_table::Entry* const known = table->find(method);
            known && &known->callable.shape() != &added.callable.shape())
            fail(TN_MISMATCH, "method {} is {} here and {} in what it replaces", method,
                 added.callable.shape().name, known->callable.shape().name);
        table->set(added);
    });
}
