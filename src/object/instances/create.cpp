#include "object/instances/create.hpp"

#include <span>

#include <tenon/tree.h>

#include "base/descriptor.hpp"
#include "object/instances/extras.hpp"
#include "object/instances/property.hpp"
#include "object/instances/state.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"

namespace tenon::core {

tn_frame* try_enter_class(const tn_type& type) {
    if (const auto* incoming = attach_thread().incoming)
        if (const auto found = incoming->find(&type); found != incoming->end())
            return enter(*found->second, nullptr);
    do {
        while (const Class* const current = type.current.load()) {
            tn_frame* const frame = push_frame(current, nullptr);
            if (type.current.load() == current && is_closed(*current) && !pass_or_wait(frame))
                continue;
            if (type.current.load() == current) return frame;
            tn_leave(frame);
        }
    } while (type.runtime.provide(type));
    return nullptr;
}

ClassesByType classes_by_type(const Owner& owner) {
    ClassesByType classes;
    for (const auto& [gate, each] : owner.classes())
        if (each->type) classes.emplace(each->type, each.get());
    return classes;
}

// Without a limit the thread takes the slow way into a class, and only that looks for a preview.
Preview::Preview(const ClassesByType& classes)
    : outer_(std::exchange(attach_thread().incoming, &classes)),
      limit_(std::exchange(tn_this_thread.limit, nullptr)) {}

Preview::~Preview() {
    this_thread->incoming = outer_;
    tn_this_thread.limit = limit_;
}

tn_frame* enter_class(const tn_type& type) {
    tn_frame* const frame = try_enter_class(type);
    if (!frame) fail(TN_NOT_FOUND, "{} is not loaded any more", type.name.name);
    return frame;
}

namespace {

// The first check makes the class safe to read. The second notices a reload that ended in between.
TN_INLINE std::pair<tn_frame*, Class*> enter_class_quickly(const tn_type& type) {
    const Class* const current = type.current.load(std::memory_order_acquire);
    tn_frame* frame = tn_this_thread.top;
    if (TN_LIKELY(current) && TN_LIKELY(std::less()(frame, tn_this_thread.limit))) {
        push_frame_at(frame, current, nullptr);
        const auto is_current = [&] {
            return TN_LIKELY(type.current.load(std::memory_order_acquire) == current);
        };
        if (is_current() && !is_closed(*current) && is_current())
            return {frame, &Class::of(current)};
        tn_leave(frame);
    }
    frame = enter_class(type);
    return {frame, &Class::of(frame->gate)};
}

// Runs `construct` on a new object, and destroys that if it fails.
template <class Construct>
TN_INLINE Object& bring_to_life(const Entry& entry, Class& of, Object& object,
                                Construct construct) {
    entry.frame().object = &object;
    try {
        explain([&] { return "cannot create " + of.name; }, construct);
    } catch (...) {
        of.destroy(entry, object);
        throw;
    }
    object.set_phase(Object::Phase::Live);
    return object;
}

// Its hooks may have given it holders that nobody else could now find and undo.
void abandon(Object& object) noexcept {
    if (Extras* const extras = object.find_extras()) {
        tn_object_unparent(&object);
        extras->node.clear();
        extras->handlers.disconnect_closures_of(object);
    }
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

TN_SLOW Object& create_in_full(const Entry& entry, Class& of, const tn_view* view,
                               std::span<const tn_setting> settings, const tn_slot*& bound,
                               bool is_held = false) {
    const Layout& layout = of.build();
    check_instantiable(layout);
    if (view) bound = of.bind(*view, layout.level());
    Object& object = of.allocate();
    bring_to_life(entry, of, object, [&] { construct_state(entry, layout, object.state); });
    try {
        for (const Level& level : layout.storage.levels) {
            if (!level.definition->post_init) continue;
            level.definition->post_init(level.data(object.state));
            explain([&] { return "cannot create " + of.name; }, [&] { entry.check(); });
        }
        for (const tn_setting& setting : settings) set_property(entry, setting.name, setting.value);
        if (is_held) of.roster.set_held(object, true);
        if (layout.life.start_or_stop) {
            of.roster.enrol(object);
            of.roster.settle(object);
        }
    } catch (...) {
        abandon(object);
        throw;
    }
    return object;
}

} // namespace

tn_object* create_object(const Entry& entry) {
    const tn_slot* none = nullptr;
    return &create_in_full(entry, Class::of(entry.frame().gate), nullptr, {}, none);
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
        const tn_object stand_in{&of, nullptr};
        const tn_slot* bound = view ? tn_object_bound(&stand_in, view) : nullptr;
        if (TN_LIKELY(count == 0 && (bound || !view) &&
                      of.recipe.applies.load(std::memory_order_acquire))) {
            Object& made = of.allocate_by_recipe();
            *object = &bring_to_life(entry, of, made, [&] {
                if (of.recipe.construct)
                    of.recipe.construct(static_cast<char*>(made.inline_state()) + of.recipe.offset);
                entry.check();
            });
        } else {
            if (count > 0) require(settings, "the array of settings");
            refuse_singleton(of);
            *object = &create_in_full(entry, of, view, {settings, count}, bound);
        }
        if (slots) *slots = bound;
    });
}

tn_status tn_type_create_stopped(const tn_type* type, tn_object** object,
                                 tn_error** error) noexcept {
    return guard(error, [&] {
        require(object, "the object");
        const Entry entry(enter_class(require(type, "the type")));
        Class& of = Class::of(entry.frame().gate);
        refuse_singleton(of);
        const tn_slot* none = nullptr;
        *object = &create_in_full(entry, of, nullptr, {}, none, true);
    });
}

tn_status tn_type_add_interface(const tn_type* type, tn_module* module, const tn_type_desc* desc,
                                tn_error** error) noexcept {
    return guard(error, [&] {
        tn_type_desc named = require_descriptor(desc, "the descriptor");
        named.name = tn_type_name(&require(type, "the type"));
        const std::shared_ptr<const Definition> added = Definition::read(named, "an addition");
        Owner& author = Owner::of(module, nullptr);
        for (std::size_t i = 0; i < named.member_count; ++i) {
            const tn_member& member = element(named.members, named.member_size, i);
            Owner::of(module, member.call);
            if (member.kind != 0 && member.kind < TN_MEMBER_DESCRIPTION &&
                (member.kind < TN_MEMBER_INTERFACE || member.kind > TN_MEMBER_TABLE_FINI))
                fail(TN_INVALID_ARGUMENT, "member {} does not belong to an interface", i);
        }
        if (added->implementations.size() != 1)
            fail(TN_INVALID_ARGUMENT, "the descriptor must list one interface");

        const tn_quark interface = added->implementations.front().interface;
        explain([&] { return fmt::format("cannot add {} to {}", text_of(interface), named.name); },
                [&] {
                    const Entry entry(enter_class(*type));
                    Class& of = Class::of(entry.frame().gate);
                    std::list<tn_quark> noted = {interface};
                    of.build().add_interface(of, added, author);
                    of.runtime->note_added(*of.type, of.definition(), noted);
                });
    });
}
