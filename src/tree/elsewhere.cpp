#include "tree/elsewhere.hpp"

#include <tenon/listing.h>

#include "type/class.hpp"

namespace tenon::core {

constinit std::atomic<bool> has_isolated_children = false;

namespace {

constinit thread_local const tn_object* answered_object = nullptr;

// `question` is the name under which a child process asks its host for the same as `operation`.
OwnedValue ask_about(tn_object& object, Operation operation, const char* question,
                     std::string_view path) {
    if (!is_proxy(object))
        return Arena::of(object).runtime->get<HostProcess>().ask(
            question, {object_value(&object), text_value(path)});
    const Entry entry(object);
    const bool is_optional = operation != Operation::Resolve;
    if (const bridge::SharedChannel channel = channel_of(object);
        is_optional && (!channel || !channel->is_open()))
        return {};
    return ask(object, operation, path);
}

} // namespace

std::vector<AddedMember> added_members(const Node& node) {
    std::vector<AddedMember> all;
    const Lock lock(tree_mutex);
    for (const auto& [name, member] : node.members) {
        if (member.is_declared) continue;
        if (member.kind == TN_MEMBER_CHILD) {
            all.push_back({member.kind, TN_ACCESS_READ, name,
                           fmt::format("ref<{}>", tn_object_type_name(member.value.handle())), ""});
            continue;
        }
        const bool is_plain = member.kind != TN_MEMBER_PROPERTY ||
                              (!member.getter.handle() && !member.setter.handle());
        std::uint32_t access = 0;
        if (is_plain || member.getter.handle()) access |= TN_ACCESS_READ;
        if (is_plain || member.setter.handle()) access |= TN_ACCESS_WRITE;
        all.push_back({member.kind, access, name, member.shape->name, member.description});
    }
    return all;
}

const HostProcess* host_of(const tn_runtime& runtime) noexcept {
    const HostProcess& host = runtime.get<HostProcess>();
    return host.channel && host.channel->is_open() ? &host : nullptr;
}

bool is_isolated(const tn_object& object) noexcept {
    Proxy* const proxy = find_attachment<Proxy>(object);
    return proxy && (Class::of(object).type.is_listed || proxy->has_pin());
}

bool is_hosts(const tn_object& object) noexcept {
    return is_proxy(object) && !is_isolated(object) && host_of(*Arena::of(object).runtime);
}

bool has_other_node(const tn_object& object) noexcept {
    if (!static_cast<const Object&>(object).is_live()) return false;
    if (is_proxy(object)) {
        const bridge::SharedChannel channel = channel_of(object);
        return channel && channel->is_open() && is_isolated(object);
    }
    const Node* const node = find_attachment<Node>(object);
    if (!node || !host_of(*Arena::of(object).runtime)) return false;
    const Lock lock(tree_mutex);
    return node->is_shared;
}

OtherNode other_node(tn_object& object) {
    if (!has_other_node(object)) return {};
    const OwnedValue answer = ask_other(object, "tree.node");
    OtherNode node{text_in(answer.get(), "name"), {}};
    for (const tn_value each : list_in(answer.get(), "members"))
        if (const std::uint64_t kind = value_in(each, "kind").as.u; kind <= TN_MEMBER_MAX)
            node.members.push_back({static_cast<tn_member_kind>(kind),
                                    static_cast<std::uint32_t>(value_in(each, "access").as.u),
                                    text_in(each, "name"), text_in(each, "signature"),
                                    text_in(each, "description")});
    return node;
}

void share_node(Object& object) {
    Node& node = attachment<Node>(object);
    const Lock lock(tree_mutex);
    node.is_shared = true;
}

OwnedValue describe_node(Object& object) {
    share_node(object);
    const Node& node = attachment<Node>(object);
    std::vector<OwnedValue> members;
    for (const AddedMember& each : added_members(node))
        members.push_back(MapBuilder()
                              .add("kind", tn_value_uint(each.kind))
                              .add("access", tn_value_uint(each.access))
                              .add("name", each.name)
                              .add("signature", each.signature)
                              .add("description", each.description)
                              .build());
    std::string name;
    {
        const Lock lock(tree_mutex);
        if (node.parent) name = node.name;
    }
    return MapBuilder().add("name", name).add_unless_empty("members", members).build();
}

OwnedValue ask_other(tn_object& object, std::string_view request, std::string_view name,
                     tn_value value) {
    if (!is_isolated(object))
        return Arena::of(object).runtime->get<HostProcess>().ask(
            request, {object_value(&object), text_value(name), value});
    const Entry entry(object);
    return ask(object, Operation::Isolation, request, std::array{text_value(name)});
}

bool may_ask_elsewhere(const tn_object& object) noexcept {
    if (&object == answered_object || !static_cast<const Object&>(object).is_live()) return false;
    if (is_proxy(object)) return true;
    const Arena& arena = Arena::of(object);
    return arena.kind == Arena::Kind::Instances && host_of(*arena.runtime);
}

std::string path_elsewhere(tn_object& object) {
    const OwnedValue path = ask_about(object, Operation::Path, "path", {});
    return std::string(tn_value_kind(path.get()) == TN_KIND_STRING ? text_of(path.get()) : "");
}

OwnedValue parent_elsewhere(tn_object& object) {
    OwnedValue parent = ask_about(object, Operation::Parent, "parent", {});
    return tn_value_kind(parent.get()) == TN_KIND_OBJECT ? std::move(parent) : OwnedValue();
}

OwnedValue resolve_elsewhere(tn_object& object, std::string_view path) {
    return checked_object(ask_about(object, Operation::Resolve, "resolve", path));
}

OwnedValue checked_object(OwnedValue answer) {
    if (tn_value_kind(answer.get()) != TN_KIND_OBJECT)
        fail(TN_WRONG_TYPE, "the other process has given something that is not an object");
    return answer;
}

AnsweringFor::AnsweringFor(const tn_object* object) noexcept
    : outer_(std::exchange(answered_object, object)) {}

AnsweringFor::~AnsweringFor() { answered_object = outer_; }

} // namespace tenon::core
