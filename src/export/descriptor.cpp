#include "export/descriptor.hpp"

#include <algorithm>
#include <bit>
#include <set>
#include <tuple>

#include <tenon/type.h>

#include <fmt/compile.h>

#include "base/descriptor.hpp"
#include "base/limits.hpp"
#include "convert/parse.hpp"
#include "convert/range.hpp"
#include "export/state_members.hpp"

namespace tenon::core {
namespace {

constexpr std::uint32_t fundamental_traits =
    TN_TRAIT_CLASSED | TN_TRAIT_INSTANTIABLE | TN_TRAIT_DERIVABLE | TN_TRAIT_DEEP_DERIVABLE;

const char* or_empty(const char* text) noexcept { return text ? text : ""; }

template <class T> T& last_of(std::vector<T>& members, const char* what) {
    if (members.empty()) fail(TN_INVALID_ARGUMENT, "no {} comes before it", what);
    return members.back();
}

// Reads a descriptor one member at a time. Many members, such as a getter or a description, add to
// the member that came before them.
class DescriptorReader {
public:
    DescriptorReader(Definition& definition, DescriptorSource source)
        : out_(definition), has_code_(source == DescriptorSource::Code) {}

    void read(const tn_member& member) {
        member_ = member;
        if (member.kind == 0) return;
        // A kind from a later minor version is ignored, and so is any description that follows it.
        if (member.kind > TN_MEMBER_COMPLETE) {
            description_ = &discarded_;
            return;
        }
        for (const std::string_view text : {or_empty(member.name), or_empty(member.text)})
            out_.digest = (out_.digest + member.kind) * 0x100000001b3 ^ hash_name(text);
        out_.has_code |= member.call || member.invoke;
        if (member.kind == TN_MEMBER_STATE || member.kind == TN_MEMBER_PRIVATE)
            out_.has_storage |= !has_code_ || member.size > 0;
        if (member.kind == TN_MEMBER_DESCRIPTION)
            *description_ = or_empty(member.text);
        else if (member.kind > TN_MEMBER_DESCRIPTION)
            read_state_member(member, has_code_, out_);
        else if (member.kind < TN_MEMBER_CONSTRUCTOR)
            read_placement();
        else if (member.kind < TN_MEMBER_INTERFACE)
            read_hook();
        else if (member.kind < TN_MEMBER_PROPERTY)
            read_method();
        else if (member.kind < TN_MEMBER_SIGNAL)
            read_property();
        else
            read_signal();
    }

    void finish() {
        if (!fundamental_ && out_.parent.empty()) out_.parent = TN_TYPE_OBJECT;
        explain([&] { return "type " + out_.name; },
                [&] {
                    check_type();
                    finish_state_members(constructor_, has_code_, out_);
                    add_old_names_of_methods();
                });
        for (const Property& property : out_.properties)
            explain([&] { return out_.name + "." + text_of(property.name); },
                    [&] { check_property(property); });
    }

private:
    void add_old_names_of_methods() {
        std::vector<Method>& methods = out_.own_methods;
        for (std::size_t i = 0; i < methods.size(); ++i) { // An old name may have an older one.
            const auto [first, last] = out_.old_names.equal_range(methods[i].name);
            for (auto each = first; each != last; ++each) {
                if (std::ranges::count(methods, each->second, &Method::name) > 0) continue;
                Method alias = methods[i];
                alias.name = each->second;
                methods.push_back(std::move(alias));
            }
        }
    }

    void read_placement() {
        if (member_.kind != TN_MEMBER_PREREQUISITE && member_.kind != TN_MEMBER_MANIFEST) once();
        switch (member_.kind) {
        case TN_MEMBER_EMBEDDED_PARENT: out_.embedded_parent = member_.offset; [[fallthrough]];
        case TN_MEMBER_PARENT:
            if (!out_.parent.empty()) fail(TN_INVALID_ARGUMENT, "a type has one parent only");
            out_.parent = require_name(member_.name, "the parent's name");
            break;
        case TN_MEMBER_ABSTRACT: out_.traits |= TN_TRAIT_ABSTRACT; break;
        case TN_MEMBER_FINAL: out_.traits |= TN_TRAIT_FINAL; break;
        case TN_MEMBER_RELOADABLE:
            out_.reloadable = true;
            out_.lists_every_field = member_.size == 1;
            break;
        case TN_MEMBER_PREREQUISITE: out_.prerequisites.push_back(unique("prerequisite")); break;
        case TN_MEMBER_SINGLETON: out_.is_singleton = true; break;
        case TN_MEMBER_MANIFEST: out_.manifests.push_back(unique("manifest")); break;
        case TN_MEMBER_FUNDAMENTAL: fundamental_ = true; break;
        case TN_MEMBER_CLASSED: out_.traits |= TN_TRAIT_CLASSED; break;
        case TN_MEMBER_INSTANTIABLE: out_.traits |= TN_TRAIT_INSTANTIABLE; break;
        case TN_MEMBER_DERIVABLE: out_.traits |= TN_TRAIT_DERIVABLE; break;
        case TN_MEMBER_DEEP_DERIVABLE: out_.traits |= TN_TRAIT_DEEP_DERIVABLE; break;
        case TN_MEMBER_STATE: out_.state = extent(); break;
        case TN_MEMBER_PRIVATE: out_.private_data = extent(); break;
        default: out_.class_size = extent().size; break;
        }
    }

    void read_hook() {
        once();
        out_.saves |= member_.kind == TN_MEMBER_SAVE;
        out_.restores |= member_.kind == TN_MEMBER_RESTORE;
        switch (member_.kind) {
        case TN_MEMBER_CONSTRUCTOR:
            require_code(member_.call || member_.invoke);
            constructor_ = member_;
            break;
        case TN_MEMBER_POST_INIT: take_code(out_.post_init); break;
        case TN_MEMBER_UNPARENT: take_code(out_.unparent); break;
        case TN_MEMBER_START: take_code(out_.start); break;
        case TN_MEMBER_STOP: take_code(out_.stop); break;
        case TN_MEMBER_SAVE: take_code(out_.save); break;
        case TN_MEMBER_RESTORE: take_code(out_.restore); break;
        case TN_MEMBER_DESTRUCTOR: take_code(out_.destroy); break;
        case TN_MEMBER_BASE_INIT: take_hook(out_.base_hooks.init); break;
        case TN_MEMBER_CLASS_INIT: take_hook(out_.class_hooks.init); break;
        case TN_MEMBER_CLASS_FINI: take_hook(out_.class_hooks.fini); break;
        case TN_MEMBER_BASE_FINI: take_hook(out_.base_hooks.fini); break;
        case TN_MEMBER_VALUE_INIT: take_code(out_.values.init); break;
        case TN_MEMBER_VALUE_COPY: take_code(out_.values.copy); break;
        default: take_code(out_.values.free); break;
        }
    }

    void read_method() {
        if (member_.kind == TN_MEMBER_INTERFACE) {
            if (out_.implementations.size() == limits::interfaces)
                fail(TN_LIMIT, "a type implements {} interfaces at most", limits::interfaces);
            out_.implementations.emplace_back().interface = unique("interface");
            description_ = &discarded_;
        } else if (member_.kind == TN_MEMBER_OWN_METHOD) {
            // An interface's own methods may lack code. Whether this type is an interface is known
            // only at the end, so check_type() looks for missing code then.
            add_method(out_.own_methods);
        } else if (member_.kind == TN_MEMBER_OVERRIDE) {
            add_method(out_.overrides);
        } else {
            Implementation& last = last_of(out_.implementations, "interface");
            if (member_.kind == TN_MEMBER_METHOD) return add_method(last.methods, last.interface);
            if (member_.kind == TN_MEMBER_FALLBACK)
                return add_method(last.fallbacks, last.interface);
            once(last.interface);
            take_hook(member_.kind == TN_MEMBER_TABLE_INIT ? last.hooks.init : last.hooks.fini);
        }
    }

    void read_property() {
        const auto kind = static_cast<tn_member_kind>(member_.kind);
        if (kind == TN_MEMBER_CHILD) fail(TN_INVALID_ARGUMENT, "only an object can have children");
        if (kind == TN_MEMBER_PROPERTY || kind == TN_MEMBER_LINK || kind == TN_MEMBER_WEAK_LINK) {
            // Links and properties share one set of names, so unique() must see both as one kind.
            member_.kind = TN_MEMBER_PROPERTY;
            Property& added = out_.properties.emplace_back();
            added.name = unique("property");
            added.kind = kind;
            added.shape =
                added.is_link() ? &Shape::of_link(member_.text) : &Shape::parse_value(member_.text);
            description_ = &added.description;
            return;
        }
        const char* const owner = kind == TN_MEMBER_LINK_CHECK ? "link" : "property";
        Property& last = last_of(out_.properties, owner);
        if (last.is_link() != (kind == TN_MEMBER_LINK_CHECK))
            fail(TN_INVALID_ARGUMENT, "{} comes before it, and is not a {}", text_of(last.name),
                 owner);
        if (kind != TN_MEMBER_STORED) once(last.name);
        explain([&] { return text_of(last.name); }, [&] { read_detail_of(last); });
    }

    void read_detail_of(Property& property) const {
        const Shape& shape = *property.shape;
        switch (member_.kind) {
        case TN_MEMBER_GETTER:
            property.getter = accessor(shape.name + "()");
            property.getter_only_loads = member_.size == 1 && member_.invoke;
            break;
        case TN_MEMBER_SETTER: property.setter = accessor("void(" + shape.name + ")"); break;
        case TN_MEMBER_LINK_CHECK: property.setter = accessor("void(ref)"); break;
        case TN_MEMBER_FIELD:
            if (has_code_ && member_.size != (shape.plain() ? shape.size : sizeof(tn_value)))
                fail(TN_INVALID_ARGUMENT, "a field of {} bytes cannot hold {}{}", member_.size,
                     shape.name, shape.plain() ? "" : "; make it a tn_value");
            property.field = member_.offset;
            break;
        case TN_MEMBER_STORED:
            property.stored = true;
            if (*or_empty(member_.name)) {
                property.member = intern(member_.name);
                property.restores_by_setter = member_.size == 1;
            }
            if (member_.data) property.native = static_cast<tn_native_type*>(member_.data);
            break;
        case TN_MEMBER_DEFAULT:
            property.default_value = parse(or_empty(member_.text), shape);
            break;
        default:
            if (!can_have_range(shape))
                fail(TN_INVALID_ARGUMENT, "only a number can have a range, and it is {}",
                     shape.name);
            (member_.kind == TN_MEMBER_MINIMUM ? property.minimum : property.maximum) =
                parse(or_empty(member_.text), shape);
        }
    }

    void read_signal() {
        if (member_.kind == TN_MEMBER_SIGNAL) {
            out_.signals.push_back(
                {unique("signal"), &Shape::parse_call(member_.text), nullptr, {}});
            description_ = &out_.signals.back().description;
        } else if (member_.kind == TN_MEMBER_ACCUMULATOR) {
            Signal& last = last_of(out_.signals, "signal");
            once(last.name);
            if (last.shape->part().form == Shape::Form::Void)
                fail(TN_INVALID_ARGUMENT, "{} has no result to accumulate", text_of(last.name));
            take_code(last.accumulator);
        } else {
            add_method(member_.kind == TN_MEMBER_FIRST_HANDLER ? out_.first_handlers
                                                               : out_.last_handlers);
        }
    }

    void add_method(std::vector<Method>& methods, tn_quark interface = 0) {
        const tn_quark name = unique("method", interface);
        if (member_.kind != TN_MEMBER_OWN_METHOD) require_code(member_.call || member_.invoke);
        const Shape& call = Shape::parse_call(member_.text);
        methods.push_back({name, {call, member_.call, member_.invoke}, {}});
        if (!member_.call && member_.invoke) {
            const DynamicCode& code = *out_.dynamic_code.emplace_back(
                std::make_unique<InvokedCode>(call, member_.invoke, member_.data));
            methods.back().callable = {call, code.as_call(), DynamicCode::invoke};
        } else if (member_.data) {
            methods.back().native = {reinterpret_cast<tn_fn>(member_.data),
                                     static_cast<std::uint32_t>(member_.size)};
        }
        description_ = &methods.back().description;
    }

    // Returns the interned name of the member being read. Fails if `scope`, which is an interface's
    // name or 0 for the type itself, already has a member of that kind and name. `what` names the
    // kind in error messages.
    tn_quark unique(const char* what, tn_quark scope = 0) {
        if (!member_.name || !*member_.name)
            fail(TN_INVALID_ARGUMENT, "the {}'s name is empty", what);
        const tn_quark name = intern(member_.name);
        if (!seen_.emplace(member_.kind, scope, name).second)
            fail(TN_ALREADY_EXISTS, "the {} is listed twice", what);
        return name;
    }

    // Fails if a member of the current kind has been read before for `scope`. That is the name of a
    // property, a signal or an interface, or 0 for the type itself.
    void once(tn_quark scope = 0) {
        if (!seen_.emplace(member_.kind, scope, 0).second)
            fail(TN_ALREADY_EXISTS, "it is listed twice");
    }

    void require_code(bool present) const {
        if (has_code_ && !present) fail(TN_INVALID_ARGUMENT, "its function is null");
    }

    template <class Function> void take_code(Function& function) const {
        require_code(member_.call);
        function = reinterpret_cast<Function>(member_.call);
    }

    void take_hook(HookPair::Hook& hook) const {
        take_code(hook.call);
        hook.data = member_.data;
    }

    Callable accessor(const std::string& signature) const {
        require_code(member_.call || member_.invoke);
        return {Shape::parse(signature), member_.call, member_.invoke};
    }

    Extent extent() const {
        const Extent extent{member_.size, std::max<std::size_t>(member_.alignment, 1)};
        if (!std::has_single_bit(extent.alignment))
            fail(TN_INVALID_ARGUMENT, "its alignment is not a power of two");
        if (std::max(extent.size, extent.alignment) > limits::storage_bytes)
            fail(TN_LIMIT, "a struct may have {} TiB at most", limits::storage_bytes >> 40);
        return extent;
    }

    void check_type() const {
        const auto refuse_if = [](bool wrong, const char* reason) {
            if (wrong) fail(TN_INVALID_ARGUMENT, "{}", reason);
        };
        const auto lacks = [&](std::uint32_t trait, std::uint32_t needed) {
            return (out_.traits & trait) && !(out_.traits & needed);
        };
        refuse_if(fundamental_ && !out_.parent.empty(), "a fundamental has no parent");
        refuse_if(!fundamental_ && (out_.traits & fundamental_traits),
                  "only a fundamental says whether it is classed, instantiable or derivable");
        refuse_if(lacks(TN_TRAIT_INSTANTIABLE, TN_TRAIT_CLASSED),
                  "it is instantiable but not classed");
        refuse_if(lacks(TN_TRAIT_DEEP_DERIVABLE, TN_TRAIT_DERIVABLE),
                  "it is deep-derivable but not derivable");
        refuse_if(!out_.prerequisites.empty() && !out_.is_interface(),
                  "only an interface has prerequisites");
        const ValueTable& values = out_.values;
        refuse_if((values.init || values.copy || values.free) && !(values.copy && values.free),
                  "a value table needs both copy and free");
        if (out_.is_interface()) return;
        for (const Method& method : out_.own_methods)
            explain([&] { return text_of(method.name); },
                    [&] { require_code(method.callable.typed()); });
    }

    static void check_property(const Property& property) {
        if (property.field && (property.getter || property.setter))
            fail(TN_INVALID_ARGUMENT, "it has both a field and an accessor");
        if (property.stored && !(property.is_readable() && property.is_writable()))
            fail(TN_INVALID_ARGUMENT, "a stored property needs a getter and a setter");
        if (property.default_value && !property.is_writable())
            fail(TN_INVALID_ARGUMENT, "a property with a default needs a setter");
        if (tn_value_kind(property.maximum.get()) != TN_KIND_NONE)
            explain([] { return "its range is empty"; },
                    [&] { check_range(property, property.maximum.get()); });
        if (property.default_value)
            explain([] { return "its default"; },
                    [&] { check_range(property, property.default_value->get()); });
    }

    Definition& out_;
    const bool has_code_;
    tn_member member_{};
    tn_member constructor_{};
    bool fundamental_ = false;
    std::string discarded_;
    // Points to where the text of the next TN_MEMBER_DESCRIPTION is stored: the description of the
    // type, or of the member that was read last.
    std::string* description_ = &out_.description;
    // Holds the kind, the scope and the name of each member read so far, to detect duplicates.
    std::set<std::tuple<std::uint32_t, tn_quark, tn_quark>> seen_;
};

} // namespace

std::shared_ptr<Definition> read_descriptor(const tn_type_desc& desc, std::string_view origin,
                                            DescriptorSource source) {
    const auto made = std::make_shared<Definition>();
    made->name = require_name(desc.name, "a type's name");
    made->label = fmt::format(FMT_COMPILE("{} ({})"), made->name, origin);
    DescriptorReader reader(*made, source);
    for (std::size_t i = 0; i < desc.member_count; ++i) {
        const char* member_name = nullptr;
        bool is_about_whole_type = false;
        const auto context = [&] {
            if (is_about_whole_type) return "type " + made->name;
            if (member_name && *member_name) return fmt::format("{}.{}", made->name, member_name);
            return fmt::format("type {}, member {}", made->name, i);
        };
        explain(context, [&] {
            const tn_member& member = element(desc.members, desc.member_size, i);
            member_name = member.name;
            is_about_whole_type = member.kind == TN_MEMBER_COMPLETE;
            reader.read(member);
        });
    }
    reader.finish();
    return made;
}

} // namespace tenon::core
