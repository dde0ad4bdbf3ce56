#include "proxy/description.hpp"

#include <algorithm>
#include <cstring>

#include "convert/convert.hpp"
#include "convert/parse.hpp"
#include "export/descriptor.hpp"
#include "export/records.hpp"
#include "function/proxy.hpp"
#include "object/arguments.hpp"
#include "type/state_items.hpp"
#include "type/type.hpp"
#include "value/format.hpp"

namespace tenon::core {
namespace {

// A description can give a type no other members. In particular it can give it no storage.
constexpr std::array described_kinds = {
    TN_MEMBER_PARENT,      TN_MEMBER_ABSTRACT,   TN_MEMBER_FINAL,     TN_MEMBER_RELOADABLE,
    TN_MEMBER_SINGLETON,   TN_MEMBER_MANIFEST,   TN_MEMBER_UNPARENT,  TN_MEMBER_INTERFACE,
    TN_MEMBER_METHOD,      TN_MEMBER_OWN_METHOD, TN_MEMBER_PROPERTY,  TN_MEMBER_GETTER,
    TN_MEMBER_SETTER,      TN_MEMBER_STORED,     TN_MEMBER_DEFAULT,   TN_MEMBER_MINIMUM,
    TN_MEMBER_MAXIMUM,     TN_MEMBER_LINK,       TN_MEMBER_WEAK_LINK, TN_MEMBER_SIGNAL,
    TN_MEMBER_DESCRIPTION, TN_MEMBER_ARGUMENT};

bool begins_type(const tn_record& record) noexcept { return std::strcmp(record.kind, "TYPE") == 0; }

// The code of a proxy's method, which calls the method of the object that the proxy stands for.
class ForwardedMethod final : public DynamicCode {
public:
    ForwardedMethod(std::string name, const Shape& call) : name_(std::move(name)), call_(call) {}

private:
    OwnedValue run(void* /*state*/, const tn_value* arguments) const override {
        const OwnedValue result =
            ask(*innermost_frame()->object, Operation::Call, name_, {arguments, call_.arity});
        return result_from_elsewhere(result.get(), call_);
    }

    const std::string name_;
    const Shape& call_;
};

void forward_unparenting(void* /*state*/) noexcept {
    tn_error* error = nullptr;
    const tn_object& proxy = *innermost_frame()->object;
    if (const bridge::SharedChannel channel = channel_of(proxy); channel && channel->is_open())
        guard(&error, [&] { ask(proxy, Operation::Isolation, "unparent"); });
    tn_raise(error);
}

void forward_methods(Definition& type) {
    const auto forward = [&](Method& method, const std::string& prefix) {
        const Shape& call = method.callable.shape();
        const DynamicCode& code = *type.dynamic_code.emplace_back(
            std::make_unique<ForwardedMethod>(prefix + text_of(method.name), call));
        method.callable = {call, code.as_call(), DynamicCode::invoke};
    };
    for (Method& each : type.own_methods) forward(each, "");
    for (Implementation& implementation : type.implementations)
        for (Method& each : implementation.methods)
            forward(each, text_of(implementation.interface) + '.');
}

// `records` begins with the type's own record.
std::shared_ptr<Definition> read_described_type(std::span<const tn_record> records,
                                                bool forwards_hooks) {
    std::vector<tn_member> members;
    const auto add = [&](std::uint32_t kind, const char* name = "", const char* text = "") {
        members.push_back({kind, name, text, nullptr, nullptr, nullptr, 0, 0, 0});
    };
    for (const tn_record& each : records.subspan(1)) {
        if (begins_type(each)) break;
        const std::uint32_t kind = member_kind_named(each.kind);
        const bool is_known = std::ranges::count(described_kinds, kind, [](tn_member_kind known) {
                                  return std::uint32_t{known};
                              }) > 0;
        add(is_known ? kind : TN_MEMBER_COMPLETE + 1, each.name, each.detail);
    }
    const auto has = [&](std::uint32_t kind) {
        return std::ranges::count(members, kind, &tn_member::kind) > 0;
    };
    if (!has(TN_MEMBER_PARENT))
        for (const tn_member_kind each :
             {TN_MEMBER_FUNDAMENTAL, TN_MEMBER_CLASSED, TN_MEMBER_INSTANTIABLE, TN_MEMBER_DERIVABLE,
              TN_MEMBER_DEEP_DERIVABLE})
            add(each);
    const tn_type_desc desc{sizeof desc, records.front().name, members.data(), members.size(),
                            sizeof(tn_member)};
    const auto made = read_descriptor(desc, "another process", DescriptorSource::Manifest);
    made->is_proxy = true;
    made->constructor = {};
    if (forwards_hooks && has(TN_MEMBER_UNPARENT)) made->unparent = forward_unparenting;
    forward_methods(*made);
    return made;
}

} // namespace

void DescriptionWriter::add_record(std::string_view kind, std::string_view name,
                                   std::string_view detail) {
    for (const std::string_view each : {kind, name, detail}) (text_ += each) += '\0';
}

void DescriptionWriter::add_member(tn_member_kind kind, std::string_view name,
                                   std::string_view detail, std::string_view description) {
    add_record(name_of_member_kind(kind), name, detail);
    if (!description.empty()) add_record("DESCRIPTION", {}, description);
}

void DescriptionWriter::add(const Layout& layout) {
    for (std::size_t i = 0; i <= layout.level(); ++i)
        if (added_.insert(layout.ancestry->types[i]->name).second) add_level(layout.ancestor(i));
}

void DescriptionWriter::add_name(const tn_type& type) {
    if (!added_.insert(type.name).second) return;
    add_record("TYPE", type.name, type.plugin);
    add_member(TN_MEMBER_PARENT, TN_TYPE_OBJECT);
}

void DescriptionWriter::add_level(const Layout& level) {
    const Definition& type = level.definition();
    const auto add_if = [&](bool applies, tn_member_kind kind) {
        if (applies) add_member(kind);
    };
    add_record("TYPE", type.name, level.ancestry->types.back()->plugin);
    add_member(TN_MEMBER_DESCRIPTION, {}, type.description);
    if (level.parent) add_member(TN_MEMBER_PARENT, level.parent->name());
    add_if(type.traits & TN_TRAIT_ABSTRACT, TN_MEMBER_ABSTRACT);
    add_if(type.traits & TN_TRAIT_FINAL, TN_MEMBER_FINAL);
    add_if(type.is_singleton, TN_MEMBER_SINGLETON);
    add_if(is_reloadable(lineage_of(level), true), TN_MEMBER_RELOADABLE);
    // One request runs all of an object's unparent hooks, so only one level lists the hook.
    add_if(type.unparent && (!level.parent || std::ranges::none_of(lineage_of(*level.parent),
                                                                   &Definition::unparent)),
           TN_MEMBER_UNPARENT);
    for (const tn_quark each : type.manifests) add_member(TN_MEMBER_MANIFEST, text_of(each));
    std::set<tn_quark> arguments;
    for (const Parameter* each : parameters_of(level))
        if (arguments.insert(each->name).second)
            add_member(TN_MEMBER_ARGUMENT, text_of(each->name), each->shape->name);
    add_methods(level);
    for (const Property& each : type.properties) add_property(each);
    for (const Members::BoundSignal* each : level.members.signals())
        if (!each->is_built_in && !(level.parent && level.parent->members.signal(each->quark())))
            add_member(TN_MEMBER_SIGNAL, each->name(), each->signal->shape->name,
                       each->signal->description);
}

void DescriptionWriter::add_methods(const Layout& level) {
    const Members* const inherited = level.parent ? &level.parent->members : nullptr;
    for (const auto& [name, entry] : level.members.own_methods().entries)
        if (!inherited || !inherited->own_methods().find(name))
            add_member(TN_MEMBER_OWN_METHOD, name, entry.callable.shape().name, entry.description);
    for (const tn_table* table : level.members.tables()) {
        if (inherited && inherited->table(table->interface) == table) continue;
        add_member(TN_MEMBER_INTERFACE, text_of(table->interface));
        for (const auto& [name, entry] : table->entries)
            if (entry.callable.typed())
                add_member(TN_MEMBER_METHOD, name, entry.callable.shape().name, entry.description);
    }
}

void DescriptionWriter::add_property(const Property& property) {
    const Shape& shape = *property.shape;
    add_member(property.kind, text_of(property.name),
               property.is_link() ? shape.subject : shape.name, property.description);
    if (property.is_link()) return;
    if (property.is_readable()) add_member(TN_MEMBER_GETTER);
    if (property.is_writable()) add_member(TN_MEMBER_SETTER);
    if (property.stored) add_member(TN_MEMBER_STORED);
    // These values only inform, so one whose text could not be read back is left out.
    const auto add_value = [&](tn_member_kind kind, tn_value value) {
        const std::string text = format(value);
        if (text.find('\0') == std::string::npos &&
            guard(nullptr, [&] { parse(text, shape); }) == TN_OK)
            add_member(kind, {}, text);
    };
    if (property.default_value) add_value(TN_MEMBER_DEFAULT, property.default_value->get());
    for (const auto& [kind, bound] : {std::pair(TN_MEMBER_MINIMUM, property.minimum.get()),
                                      std::pair(TN_MEMBER_MAXIMUM, property.maximum.get())})
        if (tn_value_kind(bound) != TN_KIND_NONE) add_value(kind, bound);
}

std::pair<std::string, std::string> last_described_type(std::string_view description) {
    std::vector<tn_record> records;
    split_records(description, records);
    std::ranges::reverse(records);
    const auto last = std::ranges::find_if(records, begins_type);
    if (last == records.end()) fail(TN_INVALID_ARGUMENT, "it names no type");
    return {last->name, last->detail};
}

// A type's parent must be among the earlier types. A proxy could otherwise inherit the code of a
// type of this process, which would run on a state that nobody has constructed.
Definitions read_description(std::string_view description, const std::string& plugin,
                             const std::string& scope) {
    std::vector<tn_record> records;
    split_records(description, records);
    Definitions types;
    std::set<std::string_view> known = {""};
    if (!plugin.empty()) known.insert(TN_TYPE_OBJECT);
    for (std::size_t i = 0; i < records.size(); ++i) {
        const tn_record& record = records[i];
        if (!begins_type(record) || known.contains(record.name)) continue;
        const bool is_listed = !plugin.empty() && plugin == record.detail;
        const auto type = read_described_type(std::span(records).subspan(i), !plugin.empty());
        if (!known.contains(type->parent) || type->is_interface())
            fail(TN_INVALID_ARGUMENT, "it does not describe the parent of {:.200}", type->name);
        if (!is_listed) type->unlisted = {scope, record.detail};
        known.insert(record.name);
        types.push_back(type);
    }
    return types;
}

} // namespace tenon::core
