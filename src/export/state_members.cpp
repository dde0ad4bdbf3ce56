#include "export/state_members.hpp"

#include <algorithm>
#include <set>

#include "base/descriptor.hpp"
#include "base/split.hpp"
#include "lifetime/entry.hpp"
#include "lifetime/owner.hpp"
#include "value/place.hpp"

namespace tenon::core {
namespace {

DataMember read_data_member(const tn_member& member, bool has_code) {
    DataMember made;
    made.name = intern(require_name(member.name, "the member's name"));
    made.kind = static_cast<tn_member_kind>(member.kind);
    made.offset = member.offset;
    made.size = member.size;
    if (member.kind == TN_MEMBER_FRESH) {
        made.fresh = static_cast<const tn_native_fresh*>(member.data);
    } else if (member.kind == TN_MEMBER_KEPT) {
        // The text of a C++ member that could also be carried ends with ";" and its signature.
        made.identity = require_name(member.text, "the member's type");
        if (const std::size_t end = made.identity.find(';'); end != std::string::npos)
            made.shape = &Shape::parse_value(member.text + end + 1);
        made.kept = static_cast<const tn_native_kept*>(member.data);
        made.native = made.kept ? made.kept->type : nullptr;
    } else {
        made.shape = &Shape::parse_value(member.text);
        made.native = static_cast<tn_native_type*>(member.data);
        if (made.native)
            Place::of_native(*made.native, nullptr); // This checks the classes inside it.
        const Shape& shape = *made.shape;
        if (has_code && !made.native &&
            member.size != (shape.plain() ? shape.size : sizeof(tn_value)))
            fail(TN_INVALID_ARGUMENT, "a field of {} bytes cannot hold {}{}", member.size,
                 shape.name, shape.plain() ? "" : "; make it a tn_value");
    }
    return made;
}

void read_initial_values(std::string_view lines, Definition& out) {
    for (const std::string& line : split(lines, '\n'))
        if (const std::size_t sign = line.find('='); sign != std::string_view::npos)
            out.initial_values[intern(line.substr(0, sign))] = line.substr(sign + 1);
}

} // namespace

void read_state_member(const tn_member& member, bool has_code, Definition& out) {
    const auto name = [&] { return intern(require_name(member.name, "the name")); };
    switch (member.kind) {
    case TN_MEMBER_ARGUMENT:
        if (std::ranges::count(out.parameters, name(), &Parameter::name) > 0)
            fail(TN_ALREADY_EXISTS, "the argument is listed twice");
        out.parameters.push_back(
            {name(), &Shape::parse_value(member.text), static_cast<tn_native_type*>(member.data)});
        break;
    case TN_MEMBER_DROPPED: out.dropped.push_back(name()); break;
    case TN_MEMBER_RENAMED:
        out.old_names.emplace(name(), intern(require_name(member.text, "the old name")));
        break;
    case TN_MEMBER_INITIAL: read_initial_values(member.text ? member.text : "", out); break;
    case TN_MEMBER_COMPLETE:
        if (const bool needs_object = member.size == 1; needs_object) {
            out.check_members = reinterpret_cast<void (*)(const void*)>(member.call);
        } else if (member.call) {
            const Entry entry(push_frame(&Owner::hosts().functions(), nullptr));
            member.call();
            entry.check();
        }
        break;
    default: out.data_members.push_back(read_data_member(member, has_code));
    }
}

void finish_state_members(const tn_member& constructor, bool has_code, Definition& out) {
    std::set<tn_quark> names;
    for (const DataMember& each : out.data_members)
        if (each.kind != TN_MEMBER_FRESH && !names.insert(each.name).second)
            fail(TN_ALREADY_EXISTS, "it has two data members called {}; rename one",
                 text_of(each.name));

    if (out.parameters.empty() && !constructor.invoke) {
        out.construct = reinterpret_cast<StateHook>(constructor.call);
        return;
    }
    if (has_code && constructor.kind == 0)
        fail(TN_INVALID_ARGUMENT, "it has arguments, but no constructor");
    std::string types;
    for (const Parameter& each : out.parameters)
        types += (types.empty() ? "" : ",") + each.shape->name;
    out.constructor = {Shape::parse("void(" + types + ")"), constructor.call, constructor.invoke};
}

} // namespace tenon::core
