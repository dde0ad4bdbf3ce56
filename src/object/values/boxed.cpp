#include "object/values/boxed.hpp"

#include <tenon/boxed.h>

#include "base/descriptor.hpp"
#include "object/instances/create.hpp"
#include "object/types/class.hpp"

namespace tenon::core {
namespace {

struct Unpin {
    void operator()(Layout* layout) const noexcept { layout->release_and_unpin(); }
};

// The state of a box object.
struct Box {
    std::string name;
    std::uint64_t layout;
    ValueTable table;
    std::unique_ptr<Layout, Unpin> type{}; // Null for a box that brings its own table.
    void* data = nullptr;
    bool owns_data = false;
};

void destroy_box(void* state) {
    Box& box = *static_cast<Box*>(state);
    if (box.owns_data) box.table.free(box.data);
    box.~Box();
}

const Box& box_of(const tn_object* handle) {
    const Class& of = Class::of(require(handle, "the box"));
    if (of.type || &of != &of.owner().boxes()) fail(TN_WRONG_TYPE, "a {} is not a box", of.name);
    return *static_cast<const Box*>(handle->state);
}

Box empty_box(Layout& type, std::uint64_t layout) {
    if (!type.values.copy) fail(TN_WRONG_TYPE, "{} has no value table", type.name());
    Box box{type.name(), layout, type.values};
    type.retain_and_pin();
    box.type.reset(&type);
    return box;
}

Box empty_box(const tn_boxed_desc& desc) {
    if (desc.type) {
        const Entry entry(enter_class(*desc.type));
        return empty_box(Class::of(entry.frame().gate).build(), desc.layout);
    }
    if (!desc.copy || !desc.free) fail(TN_INVALID_ARGUMENT, "a box needs copy and free");
    return {
        require_name(desc.name, "the box's name"), desc.layout, {nullptr, desc.copy, desc.free}};
}

Object& fill(Class& boxes, Box box, tn_boxing how, const void* data) {
    if (how < TN_BOX_INIT || how > TN_BOX_STATIC)
        fail(TN_INVALID_ARGUMENT, "{} is not a tn_boxing", int{how});
    if (how == TN_BOX_INIT && !box.table.init)
        fail(TN_WRONG_TYPE, "{} has no initial value", box.name);
    if (how != TN_BOX_INIT && !data) fail(TN_INVALID_ARGUMENT, "the data is null");
    const Entry entry(enter(boxes, nullptr));
    Object& object = boxes.allocate_by_recipe();
    box.data = how == TN_BOX_INIT   ? box.table.init()
               : how == TN_BOX_COPY ? box.table.copy(data)
                                    : const_cast<void*>(data);
    try {
        entry.check();
        if (!box.data) fail(TN_FAILED, "the value table of {} gave null", box.name);
    } catch (...) {
        boxes.destroy(entry, object);
        throw;
    }
    box.owns_data = how != TN_BOX_STATIC;
    new (object.state) Box(std::move(box));
    object.set_phase(Object::Phase::Live);
    return object;
}

} // namespace

Layout& box_layout() {
    static Layout& layout = Layout::built_in("box", {sizeof(Box), alignof(Box)}, destroy_box);
    return layout;
}

std::string_view boxed_name(const tn_object* box) { return box_of(box).name; }

bool is_box_of(const tn_object* box, std::string_view name) {
    const Box& state = box_of(box);
    return state.type ? state.type->is(find_quark(name)) : state.name == name;
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_boxed_new(tn_module* module, const tn_boxed_desc* desc, tn_boxing how,
                       const void* data, tn_object** box, tn_error** error) noexcept {
    return guard(error, [&] {
        require(box, "the box");
        Box empty = empty_box(require_descriptor(desc, "the descriptor"));
        Owner& owner =
            Owner::of(module, desc->type ? nullptr : reinterpret_cast<tn_fn>(desc->free));
        *box = &fill(owner.boxes(), std::move(empty), how, data);
    });
}

tn_status tn_boxed_clone(tn_object* box, tn_object** copy, tn_error** error) noexcept {
    return guard(error, [&] {
        require(copy, "the copy");
        const Box& original = box_of(box);
        Box empty = original.type ? empty_box(*original.type, original.layout)
                                  : Box{original.name, original.layout, original.table};
        *copy = &fill(Class::of(*box), std::move(empty), TN_BOX_COPY, original.data);
    });
}

tn_status tn_boxed_open(const tn_object* box, uint64_t layout, void** data,
                        tn_error** error) noexcept {
    return guard(error, [&] {
        const Box& state = box_of(box);
        if (state.layout != layout)
            fail(TN_MISMATCH,
                 "cannot open a box of {}: the code that made it lays that type out "
                 "differently",
                 state.name);
        require(data, "the data") = state.data;
    });
}
