#include "tree/node.hpp"

#include <charconv>

namespace tenon::core {

constinit Mutex tree_mutex;

namespace {

// Pairs the name of each child and link with the node that has it. A partial path can then be
// resolved without visiting the whole tree.
struct NodesByName {
    std::set<std::pair<std::string_view, const Node*>> all TENON_GUARDED_BY(tree_mutex);
};

} // namespace

Node::Members::iterator Node::insert(std::string chosen, Member& member) {
    const auto added = members.try_emplace(std::move(chosen)).first;
    try {
        if (member.kind != TN_MEMBER_PROPERTY)
            immortal<NodesByName>().all.emplace(added->first, this);
    } catch (...) {
        members.erase(added);
        throw;
    }
    added->second = std::move(member);
    return added;
}

Node::Members Node::remove_all() noexcept {
    for (const auto& [each, member] : members) immortal<NodesByName>().all.erase({each, this});
    return std::exchange(members, {});
}

// A destructor's code may have added members after the object had lost its others.
Node::~Node() {
    if (members.empty()) return;
    Members rest;
    const Lock lock(tree_mutex);
    rest = remove_all();
}

Node::Member& Node::add_declared(std::string_view wanted) {
    Member link;
    link.kind = TN_MEMBER_LINK;
    link.is_declared = true;
    return insert(std::string(wanted), link)->second;
}

std::vector<const Node*> Node::all_with_member(std::string_view wanted) {
    std::vector<const Node*> nodes;
    const auto& all = immortal<NodesByName>().all;
    for (auto each = all.lower_bound({wanted, nullptr}); each != all.end() && each->first == wanted;
         ++each)
        nodes.push_back(each->second);
    return nodes;
}

std::vector<Node*> Node::all_children() {
    std::vector<Node*> nodes;
    for (const auto& [each, holder] : immortal<NodesByName>().all)
        if (const Member& member = holder->members.find(each)->second;
            member.kind == TN_MEMBER_CHILD)
            nodes.push_back(member.target.get());
    return nodes;
}

Node::Member Node::Member::clone() const {
    Member copy;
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

Node::Member* Node::find(std::string_view wanted) noexcept {
    const auto found = members.find(wanted);
    return found != members.end() ? &found->second : nullptr;
}

bool Node::is_taken(std::string_view wanted, const Layout& layout) const noexcept {
    return members.contains(wanted) || layout.members.property(find_quark(wanted));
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

const std::string& Node::add(std::string_view wanted, Member& member, const Layout& layout) {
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
    member.order = ++additions_;
    return insert(std::move(chosen), member)->first;
}

Node::Member Node::remove(std::string_view wanted) noexcept {
    auto removed = members.extract(members.find(wanted));
    const std::string_view text = removed.key();
    immortal<NodesByName>().all.erase({text, this});
    if (const std::size_t open = text.rfind('['); open != std::string_view::npos) {
        const auto indices = indices_.find(text.substr(0, open));
        std::size_t index = SIZE_MAX;
        std::from_chars(text.data() + open + 1, text.data() + text.size(), index);
        // Record that the index in "name[index]" is free again. If memory runs out, drop all that
        // is known about this name's indices; lowest_free() then searches again from 0.
        if (indices != indices_.end() && index < indices->second.next)
            if (guard(nullptr, [&] { indices->second.freed.insert(index); }) != TN_OK)
                indices_.erase(indices);
    }
    if (removed.mapped().kind == TN_MEMBER_CHILD) removed.mapped().target->parent = nullptr;
    return std::move(removed.mapped());
}

} // namespace tenon::core
