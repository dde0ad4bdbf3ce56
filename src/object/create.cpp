#include "object/create.hpp"

#include <span>

#include <tenon/cast.h>
#include <tenon/state.h>
#include <tenon/tree.h>

#include "base/suggest.hpp"
#include "function/proxy.hpp"
#include "object/arguments.hpp"
#include "object/destroy.hpp"
#include "object/property.hpp"
#include "object/start_stop.hpp"
#include "object/state.hpp"
#include "object/whole_state.hpp"
#include "signal/handlers.hpp"
#include "tree/tree.hpp"
#include "type/allocation.hpp"
#include "type/build.hpp"
#include "type/current_class.hpp"

namespace tenon::core {
namespace {

// This is the fast path of enter_class(). After pushing the frame, it checks twice that the class
// is still the type's current class. The first check makes the class safe to read. The second
// notices a reload that has ended in between, and so reopened the gate.
TN_INLINE std::pair<tn_frame*, Class*> enter_class_quickly(const tn_type& type) {
    const Arena* const current = type.current.load(std::memory_order_acquire);
    tn_frame* frame = tn_this_thread.top;
    if (TN_LIKELY(current) && TN_LIKELY(can_push_quickly(frame))) {
        const tn_gate& gate = *current;
        push_frame_at(frame, &gate, nullptr);
        const auto is_current = [&] {
            return TN_LIKELY(type.current.load(std::memory_order_acquire) == current);
        };
        if (is_current() && !is_closed(gate) && is_current()) return {frame, &Class::of(&gate)};
        tn_leave(frame);
    }
    frame = enter_class(type);
    return {frame, &Class::of(frame->gate)};
}

// Runs `construct` on a newly allocated object, and then marks the object as fully constructed.
// Frees the object if `construct` throws.
template <class Construct>
TN_INLINE Object& bring_to_life(const Entry& entry, const Class& of, Object& object,
                                Construct construct) {
    __atomic_store_n(&entry.frame().object, &object, __ATOMIC_RELAXED);
    try {
        explain([&] { return "cannot create " + of.name; }, construct);
    } catch (...) {
        discard_unbuilt(object);
        throw;
    }
    object.set_phase(Object::Phase::Live);
    return object;
}

// Lets event sources call the methods of a newly created object. Its constructor may have made such
// a source, whose events have been delayed until now.
TN_INLINE void end_dormancy(const Object& object) noexcept {
    if (SideTable* const table = SideTable::find(object); TN_UNLIKELY(table))
        table->is_dormant = false;
}

// Releases a constructed object whose creation has failed. Its hooks may have put it in the tree,
// or connected handlers that hold references to it. This undoes both, since the caller never gets
// the object and it would otherwise leak.
void abandon(Object& object) noexcept {
    tn_object_unparent(&object);
    remove_all_members(object);
    if (Handlers* const handlers = find_attachment<Handlers>(object))
        handlers->disconnect_closures_of(object);
    tn_object_release(&object);
}

void check_instantiable(const Layout& layout) {
    const auto refuse_if = [&](bool wrong, const char* reason) {
        if (wrong) fail(TN_WRONG_TYPE, "cannot create {}: it is {}", layout.name(), reason);
    };
    refuse_if(layout.definition().is_interface(), "an interface");
    refuse_if(!(layout.traits & TN_TRAIT_INSTANTIABLE), "not instantiable");
    refuse_if(layout.traits & TN_TRAIT_ABSTRACT, "abstract");
}

void refuse_singleton(const Class& of) {
    if (of.definition().is_singleton)
        fail(TN_WRONG_TYPE, "cannot create {}: it is a singleton; ask its type for the one object",
             of.name);
}

// What a new object is to be given: settings, or else a whole state.
struct Request {
    // Returns what the request offers for the constructor's parameter `name`. As with properties,
    // the last setting of a name counts.
    std::optional<OwnedValue> find(tn_quark name) const {
        tn_value found{};
        bool is_found = state && tn_value_field(*state, text_of(name).c_str(), &found);
        for (const tn_setting& each : settings)
            if (each.name && text_of(name) == each.name) found = each.value, is_found = true;
        return is_found ? std::optional(OwnedValue::copy(found)) : std::nullopt;
    }

    // A misspelt argument would otherwise be reported only as missing.
    void refuse_misspelt_argument(const Layout& layout) const {
        if (settings.empty()) return;
        std::vector<std::string_view> missing;
        for (const Parameter* each : parameters_of(layout))
            if (!find(each->name)) missing.emplace_back(text_of(each->name));
        if (missing.empty()) return;
        for (const tn_setting& each : settings) {
            const tn_quark name = tn_quark_find(each.name);
            if (!each.name || layout.members.property(name) ||
                std::ranges::count(parameters_of(layout), name, &Parameter::name) > 0)
                continue;
            if (const std::string hint = suggest(each.name, missing); !hint.empty())
                fail(TN_NOT_FOUND, "it has no argument or property {:.60}{}", each.name, hint);
        }
    }

    std::span<const tn_setting> settings{};
    const tn_value* state = nullptr;
    bool stays_stopped = false;
};

// Has the child process of an isolated plugin create the object, and returns the proxy for it.
Object& create_in_child(const Class& of, const Request& request) {
    const auto creating = [&] { return "cannot create " + of.name; };
    const bridge::SharedChannel process =
        explain(creating, [&] { return of.owner().living_process(); });
    if (!process) fail(TN_WRONG_TYPE, "cannot create {}: it is a type of another process", of.name);
    MapBuilder settings;
    for (const tn_setting& each : request.settings)
        settings.add(&require(each.name, "the property's name"), each.value);
    MapBuilder order;
    order.add("type", of.name).add("plugin", of.type.plugin).add("settings", settings.build());
    order.add_if_set("stopped", request.stays_stopped);
    if (request.state) order.add("state", *request.state);
    OwnedValue made =
        ask(*process, {Operation::Isolation, "create", std::array{order.build().get()}, of.name});
    if (tn_value_kind(made.get()) != TN_KIND_OBJECT || !is_proxy(*made.handle()))
        fail(TN_WRONG_TYPE, "{}: the child process has given something else", creating());
    return Object::from(made.detach().as.object);
}

// Creates an object on the slow path, which handles settings and hooks. If `view` is not null,
// first binds that interface to the class, and stores the slots in `bound`.
TN_SLOW Object& create_in_full(const Entry& entry, Class& of, const tn_view* view,
                               const Request& request, const tn_slot*& bound) {
    const Layout& layout = build(of);
    check_instantiable(layout);
    if (view) bound = of.bindings.bind(*view, layout, layout.level());
    if (of.is_proxy) return create_in_child(of, request);
    const auto creating = [&] { return "cannot create " + of.name; };
    const NamedValues arguments = explain(creating, [&] {
        if (request.state) check_whole_state(layout, *request.state);
        request.refuse_misspelt_argument(layout);
        return collect_arguments(layout, request.state ? Rules::State : Rules::Dynamic,
                                 [&](tn_quark name) { return request.find(name); });
    });
    Object& object = construct_object(entry, arguments);
    try {
        for (const Level& level : layout.storage.levels) {
            if (!level.definition->post_init) continue;
            level.definition->post_init(level.data(object.state));
            explain(creating, [&] { entry.check(); });
        }
        for (const tn_setting& setting : request.settings)
            if (arguments.empty() || !arguments.contains(tn_quark_find(setting.name)))
                set_property(entry, setting.name, setting.value);
        if (request.state)
            explain(creating, [&] { apply_whole_state(entry, *request.state, arguments); });
        if (request.stays_stopped)
            set_stopped_by_host(object, true);
        else if (layout.hooks.start_or_stop)
            run_due_hooks(object);
        else
            end_dormancy(object);
    } catch (...) {
        abandon(object);
        throw;
    }
    return object;
}

tn_status create_for(const Request& request, const tn_type* type, tn_object** object,
                     tn_error** error) noexcept {
    return guard(error, [&] {
        require(object, "the object");
        if (!request.settings.empty()) require(request.settings.data(), "the array of settings");
        const Entry entry(enter_class(require(type, "the type")));
        refuse_singleton(Class::of(entry));
        const tn_slot* none = nullptr;
        *object = &create_in_full(entry, Class::of(entry), nullptr, request, none);
    });
}

} // namespace

Object& construct_object(const Entry& entry, const NamedValues& arguments) {
    Class& of = Class::of(entry);
    const Layout& layout = of.layout();
    Object& object = allocate_object(of);
    bring_to_life(entry, of, object,
                  [&] { construct_state(entry, layout, object.state, arguments); });
    try {
        if (!arguments.empty()) {
            NamedValues remembered = arguments_to_remember(object, layout, object.state, arguments);
            swap_remembered_arguments(object, remembered);
        }
        if (layout.hooks.start_or_stop) expect_hooks(object);
    } catch (...) {
        abandon(object);
        throw;
    }
    return object;
}

tn_object* create_object(const Entry& entry, const tn_value* state, bool stays_stopped) {
    const tn_slot* none = nullptr;
    return &create_in_full(entry, Class::of(entry), nullptr,
                           {.state = state, .stays_stopped = stays_stopped}, none);
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_type_create(const tn_type* type, const tn_view* view, const tn_setting* settings,
                         size_t count, tn_object** object, const tn_slot** slots,
                         tn_error** error) noexcept {
    return guard(error, [&] {
        require(object, "the object");
        const auto [frame, entered] = enter_class_quickly(require(type, "the type"));
        const Entry entry(frame);
        Class& of = *entered;
        // No object exists yet, but tn_object_bound() reads only an object's gate, so a stand-in
        // will do.
        const tn_object stand_in{&of, nullptr};
        const tn_slot* bound = view ? tn_object_bound(&stand_in, view) : nullptr;
        if (TN_LIKELY(count == 0 && (bound || !view) &&
                      of.simple.applies.load(std::memory_order_acquire))) {
            Object& made = allocate_simple_object(of);
            *object = &bring_to_life(entry, of, made, [&] {
                if (of.simple.construct)
                    of.simple.construct(static_cast<char*>(made.state) + of.simple.offset);
                entry.check();
            });
            end_dormancy(made);
        } else {
            if (count > 0) require(settings, "the array of settings");
            refuse_singleton(of);
            *object = &create_in_full(entry, of, view, {{settings, count}}, bound);
        }
        if (slots) *slots = bound;
    });
}

tn_status tn_type_create_stopped(const tn_type* type, tn_object** object,
                                 tn_error** error) noexcept {
    return create_for({.stays_stopped = true}, type, object, error);
}

tn_status tn_type_create_stopped_with(const tn_type* type, const tn_setting* settings, size_t count,
                                      tn_object** object, tn_error** error) noexcept {
    return create_for({.settings = {settings, count}, .stays_stopped = true}, type, object, error);
}

tn_status tn_type_create_from(const tn_type* type, tn_value state, tn_object** object,
                              tn_error** error) noexcept {
    return create_for({.state = &state}, type, object, error);
}
