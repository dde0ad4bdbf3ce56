#include "base/list.hpp"

#include <algorithm>
#include <new>

#include <tenon/list.h>

namespace tenon::core {
namespace {

// Each list has a hidden header just before its array. The header keeps the items' owner alive.
using ListHeader = std::shared_ptr<const void>;

} // namespace

const void* make_list(const std::vector<const void*>& items, std::shared_ptr<const void> owner) {
    void* const memory = ::operator new(sizeof(ListHeader) + (items.size() + 1) * sizeof(void*));
    auto* const array =
        reinterpret_cast<const void**>(new (memory) ListHeader(std::move(owner)) + 1);
    *std::ranges::copy(items, array).out = nullptr;
    return array;
}

} // namespace tenon::core

void tn_list_free(const void* list) noexcept {
    if (!list) return;
    auto* const header = static_cast<tenon::core::ListHeader*>(const_cast<void*>(list)) - 1;
    std::destroy_at(header);
    ::operator delete(header);
}
