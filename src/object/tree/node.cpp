#include "object/tree/node.hpp"

#include <algorithm>
#include <charconv>

#include <tenon/tree.h>

#include "object/instances/extras.hpp"
#include "object/types/layout.hpp"

namespace tenon::core {

constinit std::mutex tree_mutex;

Node::Slot::Slot() = default;
Node::Slot::Slot(Slot&&) noexcept = default;
Node::Slot& Node::Slot::operator=(Slot&&) noexcept = default;
Node::Slot::~Slot() = default;

Node::Slot Node::Slot::clone() const {
    Slot copy;
    copy.kind = kind;
    copy.shape = shape;
    copy.description = description;
    copy.value = OwnedValue::copy(value.get());
    copy.target = target;
    copy.getter = OwnedValue::copy(getter.get());
    copy.setter = OwnedValue::copy(setter.get());
    copy.is_declared = is_declared;
    return copy;
}

Node::Slot* Node::find(std::string_view wanted) noexcept {
    const auto found = slots.find(wanted);
    return found != slots.end() ? &found->second : nullptr;
}

bool Node::is_taken(std::string_view wanted, const Layout& layout) const noexcept {
    return slots.contains(wanted) || layout.members.property(find_quark(wanted));
}

std::string Node::lowest_free(std::string_view stem, const Layout& layout) {
    Indices& indices = indices_[std::string(stem)];
    for (;;) {
        const std::size_t index = indices.freed.empty() ? indices.next : *indices.freed.begin();
        std::string candidate = fmt::format("{}[{}]", stem, index);
        if (!is_taken(candidate, layout)) return candidate;
        if (indices.freed.erase(index) == 0) ++indices.next;
    }
}

const std::string& Node::add(std::string_view wanted, Slot& slot, const Layout& layout) {
    if (wanted.empty() || wanted == "." || wanted == ".." ||
        wanted.find('/') != std::string_view::npos)
        fail(TN_INVALID_ARGUMENT, R"(a name may not be empty, "." or "..", or hold a slash)");
    constexpr std::string_view any_index = "[*]";
    std::string chosen =
        wanted.ends_with(any_index)
            ? lowest_free(wanted.substr(0, wanted.size() - any_index.size()), layout)
            : std::string(wanted);
    if (is_taken(chosen, layout))
        fail(TN_ALREADY_EXISTS, "it has a property, link or child of that name");
    slot.order = ++additions_;
    return slots.try_emplace(std::move(chosen), std::move(slot)).first->first;
}

Node::Slot Node::remove(std::string_view wanted) noexcept {
    auto removed = slots.extract(slots.find(wanted));
    const std::string_view key = removed.key();
    if (const std::size_t open = key.rfind('['); open != std::string_view::npos) {
        const auto indices = indices_.find(key.substr(0, open));
        std::size_t index = SIZE_MAX;
        std::from_chars(key.data() + open + 1, key.data() + key.size(), index);
        if (indices != indices_.end() && index < indices->second.next)
            if (guard(nullptr, [&] { indices->second.freed.insert(index); }) != TN_OK)
                indices_.erase(indices);
    }
    if (removed.mapped().kind == TN_MEMBER_CHILD) removed.mapped().target->node.parent = nullptr;
    return std::move(removed.mapped());
}

void Node::clear() noexcept {
    guard(nullptr, [&] { // Without memory the hooks are skipped.
        std::vector<std::pair<std::uint64_t, OwnedValue>> children;
        {
            const std::lock_guard lock(tree_mutex);
            children.reserve(slots.size());
            for (const auto& [key, slot] : slots)
                if (slot.kind == TN_MEMBER_CHILD)
                    children.emplace_back(slot.order, OwnedValue::copy(slot.value.get()));
        }
        std::ranges::sort(children, {}, [](const auto& child) { return child.first; });
        for (; !children.empty(); children.pop_back())
            tn_object_unparent(children.back().second.handle());
    });
    Slots rest;
    const std::lock_guard lock(tree_mutex);
    for (const auto& [key, slot] : slots)
        if (slot.kind == TN_MEMBER_CHILD) slot.target->node.parent = nullptr;
    rest.swap(slots);
}

} // namespace tenon::core
