// The C API for retaining an interface's table of default methods, and for peeking at it.
#include <tenon/class.h>

#include "type/build.hpp"
#include "type/current_class.hpp"
#include "type/unpublished.hpp"

using namespace tenon::core;

tn_status tn_type_retain_default_table(const tn_type* type, const tn_table** table,
                                       tn_error** error) noexcept {
    return guard(error, [&] {
        require(table, "the table");
        const Entry entry(enter_class(require(type, "the type")));
        Class& of = Class::of(entry);
        if (!of.definition().is_interface())
            fail(TN_WRONG_TYPE, "{} is not an interface, so it has no default table", of.name);
        Layout& layout = build(of);
        layout.retain_and_pin();
        *table = layout.members.table(type->quark);
    });
}

void tn_table_release(const tn_table* table) noexcept {
    if (!table) return;
    Layout* const declarer = Layout::declarer_of(*table);
    if (!declarer || declarer->members.table(table->interface) != table)
        fatal("a table was released that is not an interface's default table");
    declarer->release_and_unpin();
}

const tn_table* tn_type_peek_default_table(const tn_type* type) noexcept {
    const tn_table* table = nullptr;
    guard(nullptr, [&] {
        // Entering the class of a type that has only been scanned would load its plugin.
        tn_frame* const frame = type && is_usable(*type) ? try_enter_class(*type) : nullptr;
        if (!frame) return;
        const Entry entry(frame);
        const Layout* const built = Class::of(entry).peek();
        if (built && built->definition().is_interface()) table = built->members.table(type->quark);
    });
    return table;
}
