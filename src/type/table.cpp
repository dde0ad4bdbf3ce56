#include "type/table.hpp"

#include "base/descriptor.hpp"

using namespace tenon::core;

const tn_table::Entry* tn_table::find(std::string_view method) const noexcept {
    const auto found = entries.find(method);
    return found != entries.end() && found->second.callable.typed() ? &found->second : nullptr;
}

void tn_table::set(const Method& method) {
    const Entry entry{method.callable, level, method.description};
    Entry& known = entries.try_emplace(text_of(method.name), entry).first->second;
    if (&known.callable.shape() != &method.callable.shape())
        fail(TN_MISMATCH, "method {} is {} here and {} in what it replaces", text_of(method.name),
             method.callable.shape().name, known.callable.shape().name);
    known = {entry.callable, level,
             entry.description.empty() ? known.description : entry.description};
}

const tn_type* tn_table_type(const tn_table* table) noexcept {
    return table ? table->type : nullptr;
}

tn_fn tn_table_get(const tn_table* table, const char* method) noexcept {
    const tn_table::Entry* const found = table && method ? table->find(method) : nullptr;
    return found ? found->callable.typed() : nullptr;
}

tn_status tn_table_set(tn_table* table, const char* method, const char* signature, tn_fn call,
                       tn_error** error) noexcept {
    return guard(error, [&] {
        if (!require(table, "the table").is_open)
            fail(TN_WRONG_STATE, "only an initialiser may change a table of {}",
                 text_of(table->interface));
        if (!call) fail(TN_INVALID_ARGUMENT, "the function is null");
        table->set({intern(require_name(method, "the method's name")),
                    {Shape::parse_call(signature), call, nullptr},
                    {}});
    });
}
