// Listing the members of a class or an object.
#include <algorithm>
#include <deque>
#include <tuple>

#include <tenon/listing.h>

#include "base/list.hpp"
#include "convert/convert.hpp"
#include "function/proxy.hpp"
#include "object/arguments.hpp"
#include "tree/elsewhere.hpp"
#include "type/build.hpp"
#include "type/current_class.hpp"

namespace tenon::core {
namespace {

// Collects the descriptions of members. It copies all their text, so that the list keeps no plugin
// mapped.
class Listing {
public:
    void add_class(const Layout& layout) {
        const auto declarer = [&](std::size_t level) {
            return layout.storage.levels[level].definition->name;
        };
        for (const auto& [name, entry] : layout.members.own_methods().entries)
            add(TN_MEMBER_METHOD, name, entry.callable.shape().name, declarer(entry.level),
                entry.description);
        for (const tn_table* table : layout.members.tables())
            for (const auto& [name, entry] : table->entries)
                if (entry.callable.typed() || layout.definition().is_interface())
                    add(TN_MEMBER_METHOD, name, entry.callable.shape().name,
                        text_of(table->interface), entry.description);
        for (const Members::BoundProperty& each : layout.members.properties())
            add_property(*each.property, declarer(each.level));
        for (const Members::BoundSignal* each : layout.members.signals())
            add(TN_MEMBER_SIGNAL, each->name(), each->signal->shape->name,
                each->interface != 0 ? text_of(each->interface) : declarer(each->level),
                each->signal->description);
    }

    // An argument has the default and the range of the property of its name.
    void add_parameters(const Layout& layout) {
        for (const Parameter* each : parameters_of(layout)) {
            tn_member_info& added =
                add(TN_MEMBER_ARGUMENT, text_of(each->name), each->shape->name, layout.name(), "");
            added.access = TN_ACCESS_WRITE;
            if (const Members::BoundProperty* const namesake = layout.members.property(each->name);
                namesake && namesake->property->shape == each->shape)
                add_limits(added, *namesake->property);
        }
    }

    // An isolated plugin's object lists the members that its host has added too, so the host skips
    // those that it has been given already.
    void add_own(const std::vector<AddedMember>& added) {
        std::set<std::string_view> listed;
        for (const tn_member_info& each : members_)
            if (*each.origin == '\0') listed.insert(each.name);
        for (const AddedMember& each : added)
            if (!listed.contains(each.name))
                add(each.kind, each.name, each.signature, "", each.description).access =
                    each.access;
    }

    // Adds the members that the object behind a proxy has now. Returns false if it has died.
    bool add_remote(const tn_object& proxy) {
        const bridge::SharedChannel channel = channel_of(proxy);
        if (!channel || !channel->is_open()) return false;
        const OwnedValue& all = values_.emplace_back(
            convert(ask(proxy, Operation::Members).get(),
                    Shape::parse("list<tuple<u32,u32,str,str,str,str,any,any,any>>")));
        for (const tn_value each : items_of(all.get())) {
            const std::span<const tn_value> parts = items_of(each);
            if (parts[0].as.u > TN_MEMBER_MAX) continue;
            tn_member_info& added =
                add(static_cast<tn_member_kind>(parts[0].as.u), text_of(parts[2]),
                    text_of(parts[3]), text_of(parts[4]), text_of(parts[5]));
            added.access = static_cast<std::uint32_t>(parts[1].as.u);
            added.default_value = parts[6];
            added.minimum = parts[7];
            added.maximum = parts[8];
        }
        return true;
    }

    std::vector<const tn_member_info*> sorted() const {
        std::vector<const tn_member_info*> all;
        all.reserve(members_.size());
        for (const tn_member_info& each : members_) all.push_back(&each);
        std::ranges::sort(all, {}, [](const tn_member_info* each) {
            return std::tuple(each->kind, std::string_view(each->name),
                              std::string_view(each->origin));
        });
        return all;
    }

private:
    static std::uint32_t access(bool readable, bool writable) noexcept {
        return (readable ? TN_ACCESS_READ : 0) | (writable ? TN_ACCESS_WRITE : 0);
    }

    void add_property(const Property& property, std::string_view origin) {
        tn_member_info& added = add(property.kind, text_of(property.name), property.shape->name,
                                    origin, property.description);
        added.access = access(property.is_readable(), property.is_writable()) |
                       (property.stored ? TN_ACCESS_STORED : 0);
        add_limits(added, property);
    }

    void add_limits(tn_member_info& added, const Property& property) {
        if (property.default_value)
            added.default_value =
                values_.emplace_back(OwnedValue::copy(property.default_value->get())).get();
        added.minimum = property.minimum.get();
        added.maximum = property.maximum.get();
    }

    tn_member_info& add(tn_member_kind kind, std::string_view name, std::string_view signature,
                        std::string_view origin, std::string_view description) {
        const auto keep = [&](std::string_view text) { return texts_.emplace_back(text).c_str(); };
        return members_.emplace_back(tn_member_info{sizeof(tn_member_info),
                                                    kind,
                                                    0,
                                                    keep(name),
                                                    keep(signature),
                                                    keep(origin),
                                                    keep(description),
                                                    {},
                                                    {},
                                                    {}});
    }

    std::deque<tn_member_info> members_;
    std::deque<std::string> texts_;
    std::vector<OwnedValue> values_;
};

// Lists the members of `object` or, if that is null, of the type.
const tn_member_info* const* list_members(const Layout& layout, tn_object* object) {
    const auto listing = std::make_shared<Listing>();
    if (!object || !is_proxy(*object) || !listing->add_remote(*object)) listing->add_class(layout);
    if (!object) listing->add_parameters(layout);
    if (const Node* const node = object ? find_attachment<Node>(*object) : nullptr)
        listing->add_own(added_members(*node));
    if (object && !is_proxy(*object)) listing->add_own(other_node(*object).members);
    return make_list(listing->sorted(), listing);
}

} // namespace
} // namespace tenon::core

using namespace tenon::core;

tn_status tn_type_members(const tn_type* type, const tn_member_info* const** list,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        const Entry entry(enter_class(require(type, "the type")));
        *list = list_members(build(Class::of(entry)), nullptr);
    });
}

tn_status tn_object_members(tn_object* object, const tn_member_info* const** list,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(list, "the list");
        Object& listed = Object::from(object);
        const Entry entry(enter(*listed.gate, nullptr));
        *list = list_members(layout_or_empty(entry), &listed);
    });
}
