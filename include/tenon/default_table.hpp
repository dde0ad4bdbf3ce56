// DefaultTable, which holds an interface's table of default methods.
#pragma once

#include <utility>

#include <tenon/class.h>
#include <tenon/type.hpp>

namespace tenon {

// A guard that keeps an interface's default table valid, and the interface's plugin mapped. A
// reload builds a new table, and leaves this one as it is. The guard may be moved, but not copied.
class DefaultTable {
public:
    DefaultTable() = default;

    // If necessary, loads the interface's plugin, builds the table and runs its initialisers.
    // Throws if the type is not an interface, or if an initialiser fails.
    explicit DefaultTable(const Type& interface) {
        checked(tn_type_retain_default_table, interface.handle(), &table_);
    }

    DefaultTable(DefaultTable&& other) noexcept : table_(std::exchange(other.table_, nullptr)) {}
    DefaultTable& operator=(DefaultTable other) noexcept {
        std::swap(table_, other.table_);
        return *this;
    }
    ~DefaultTable() { tn_table_release(table_); }

    // Returns the interface's default table, or null if it has not been built. This builds nothing
    // and holds nothing, so an unload or a reload may destroy the table.
    static const tn_table* peek(const Type& interface) noexcept {
        return tn_type_peek_default_table(interface.handle());
    }

    // Returns true if the table has default code for the method. The bodies of a C++ interface's
    // methods are compiled into its implementers, and are not in the table.
    bool has(detail::Name method) const noexcept {
        return tn_table_get(table_, method.c_str()) != nullptr;
    }

    explicit operator bool() const noexcept { return table_ != nullptr; }

    // Returns the pointer for the C API, without passing on ownership.
    const tn_table* handle() const noexcept { return table_; }

private:
    const tn_table* table_ = nullptr;
};

} // namespace tenon
