#include "object/boxed.hpp"

#include <tenon/boxed.h>

#include "base/descriptor.hpp"
#include "object/class.hpp"
#include "object/entry.hpp"

namespace tenon::core {
namespace {

// The state of a box object.
struct Box {
    std::string name;
    std::uint64_t layout;
    void* (*copy)(const void*);
    void (*free)(void*);
    void* data;
};

void destroy_box(void* state) {
    Box& box = *static_cast<Box*>(state);
    box.free(box.data);
    box.~Box();
}

const Box& state_of(const tn_object* handle) {
    const Class& of = Class::of(require(handle, "the box"));
    if (of.type || &of != &of.owner().boxes()) fail(TN_WRONG_TYPE, "a {} is not a box", of.name);
    return *static_cast<const Box*>(handle->state);
}

// Call inside the gate of `boxes`.
Object& wrap(Class& boxes, Box box) {
    Object& object = boxes.allocate();
    new (object.state) Box(std::move(box));
    object.set_phase(Object::Phase::Live);
    return object;
}

} // namespace

const std::shared_ptr<const Definition>& box_definition() {
    static const auto& definition = Definition::built_in<Box>("box", destroy_box);
    return definition;
}

std::string_view boxed_name(const tn_object* box) { return state_of(box).name; }

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_boxed_new(tn_module* module, const tn_boxed_desc* desc, void* data, tn_object** box,
                       tn_error** error) noexcept {
    return guard(error, [&] {
        require(box, "the box");
        require_name(require_descriptor(desc, "the descriptor").name, "the box's name");
        if (!desc->copy || !desc->free) fail(TN_INVALID_ARGUMENT, "a box needs copy and free");
        Class& boxes = Owner::of(module).boxes();
        const Entry entry(enter(boxes, nullptr));
        *box = &wrap(boxes, {desc->name, desc->layout, desc->copy, desc->free, data});
    });
}

tn_status tn_boxed_copy(tn_object* box, tn_object** copy, tn_error** error) noexcept {
    return guard(error, [&] {
        require(copy, "the copy");
        Box state = state_of(box);
        const Entry entry(*box);
        state.data = state.copy(state.data);
        entry.check();
        std::unique_ptr<void, void (*)(void*)> unwrapped(state.data, state.free);
        *copy = &wrap(Class::of(*box), std::move(state));
        std::ignore = unwrapped.release();
    });
}

tn_status tn_boxed_open(const tn_object* box, uint64_t layout, void** data,
                        tn_error** error) noexcept {
    return guard(error, [&] {
        const Box& state = state_of(box);
        if (state.layout != layout)
            fail(TN_MISMATCH,
                 "cannot open a box of {}: the code that made it lays that type out "
                 "differently",
                 state.name);
        require(data, "the data") = state.data;
    });
}
