#include "convert/boxed.hpp"

#include <tenon/boxed.h>
#include <tenon/detail/boxed.h>

#include "base/descriptor.hpp"
#include "function/error_handler.hpp"
#include "lifetime/built_in.hpp"
#include "lifetime/module.hpp"
#include "type/build.hpp"
#include "type/current_class.hpp"

namespace tenon::core {
namespace {

struct Unpin {
    void operator()(Layout* layout) const noexcept { layout->release_and_unpin(); }
};

// Says what a box holds, and how to copy and free it.
struct ContentType {
    std::string_view name; // It is interned.
    // A fingerprint of the data's memory layout. tn_boxed_open must be given the same number.
    std::uint64_t layout;
    ValueTable table;

    // The registered type whose copy and free functions are in `table`. It is null if the box's
    // creator supplied those functions directly.
    std::unique_ptr<Layout, Unpin> registered{};
    std::uint64_t deep_layout = 0; // Zero if the box's creator gave none.
};

struct Box final : BuiltInState {
    Box(ContentType of, void* contents, bool is_owner) noexcept
        : type(std::move(of)), data(contents), owns_data(is_owner) {}

    void destroy(const Entry& entry) noexcept override {
        if (owns_data) type.table.free(data);
        this->~Box();
        report_raised(entry);
    }

    std::string describe() const override { return fmt::format("box {}", type.name); }

    ContentType type;
    void* data;
    bool owns_data;
};

static_assert(sizeof(Box) <= built_in_state_bytes);

struct BoxUsers {
    Mutex mutex;
    // Maps a name to an address in a binary, and to that binary's deep layout.
    std::multimap<std::string, std::pair<std::uintptr_t, std::uint64_t>, std::less<>>
        all TENON_GUARDED_BY(mutex);
};

const Box& box_of(const tn_object* handle) {
    const Arena& arena = Arena::of(require(handle, "the box"));
    if (arena.kind != Arena::Kind::Boxes) fail(TN_WRONG_TYPE, "a {} is not a box", arena.name);
    return *static_cast<const Box*>(handle->state);
}

ContentType content_type(Layout& registered, std::uint64_t layout) {
    if (!registered.values.copy) fail(TN_WRONG_TYPE, "{} has no value table", registered.name());
    ContentType type{text_of(intern(registered.name())), layout, registered.values};
    registered.retain_and_pin();
    type.registered.reset(&registered);
    return type;
}

ContentType content_type(const tn_boxed_desc& desc) {
    if (desc.type) {
        const Entry entry(enter_class(*desc.type));
        return content_type(build(Class::of(entry)), desc.layout);
    }
    if (!desc.copy || !desc.free) fail(TN_INVALID_ARGUMENT, "a box needs copy and free");
    return {text_of(intern(require_name(desc.name, "the box's name"))),
            desc.layout,
            {nullptr, desc.copy, desc.free}};
}

Object& make_box(Arena& boxes, ContentType type, tn_boxing how, const void* data) {
    if (how < TN_BOX_INIT || how > TN_BOX_STATIC)
        fail(TN_INVALID_ARGUMENT, "{} is not a tn_boxing", int{how});
    if (how == TN_BOX_INIT && !type.table.init)
        fail(TN_WRONG_TYPE, "{} has no initial value", type.name);
    if (how != TN_BOX_INIT && !data) fail(TN_INVALID_ARGUMENT, "the data is null");
    const Entry entry(enter(boxes, nullptr));
    Object& object = allocate_built_in(boxes);
    void* const contents = how == TN_BOX_INIT   ? type.table.init()
                           : how == TN_BOX_COPY ? type.table.copy(data)
                                                : const_cast<void*>(data);
    try {
        entry.check();
        if (!contents) fail(TN_FAILED, "the value table of {} gave null", type.name);
    } catch (...) {
        free_built_in(boxes, object);
        throw;
    }
    new (object.state) Box(std::move(type), contents, how != TN_BOX_STATIC);
    object.set_phase(Object::Phase::Live);
    return object;
}

} // namespace

std::pair<std::string_view, std::uint64_t> name_and_deep_layout(const tn_object& box) {
    return {box_of(&box).type.name, box_of(&box).type.deep_layout};
}

std::vector<std::pair<std::uintptr_t, std::uint64_t>> users_of_boxes(std::string_view name) {
    std::vector<std::pair<std::uintptr_t, std::uint64_t>> found;
    BoxUsers& users = immortal<BoxUsers>();
    const Lock lock(users.mutex);
    for (auto [each, end] = users.all.equal_range(name); each != end; ++each)
        found.push_back(each->second);
    return found;
}

void forget_user_of_boxes(linker::Extent code) noexcept {
    BoxUsers& users = immortal<BoxUsers>();
    const Lock lock(users.mutex);
    std::erase_if(users.all, [&](const auto& each) { return code.contains(each.second.first); });
}

bool is_box_of(const tn_object* box, std::string_view name) {
    const ContentType& type = box_of(box).type;
    return type.registered ? type.registered->is(find_quark(name)) : type.name == name;
}

} // namespace tenon::core

using namespace tenon::core;

tn_status tn_boxed_new(tn_module* module, const tn_boxed_desc* desc, tn_boxing how,
                       const void* data, tn_object** box, tn_error** error) noexcept {
    return tn_boxed_new_deep(module, desc, 0, how, data, box, error);
}

tn_status tn_boxed_new_deep(tn_module* module, const tn_boxed_desc* desc, uint64_t deep_layout,
                            tn_boxing how, const void* data, tn_object** box,
                            tn_error** error) noexcept {
    return guard(error, [&] {
        require(box, "the box");
        ContentType type = content_type(require_descriptor(desc, "the descriptor"));
        type.deep_layout = deep_layout;
        const Owner& owner =
            owner_of_code(module, desc->type ? nullptr : reinterpret_cast<tn_fn>(desc->free));
        *box = &make_box(owner.boxes(), std::move(type), how, data);
    });
}

tn_status tn_boxed_clone(tn_object* box, tn_object** copy, tn_error** error) noexcept {
    return guard(error, [&] {
        require(copy, "the copy");
        const Box& original = box_of(box);
        const ContentType& type = original.type;
        ContentType same = type.registered ? content_type(*type.registered, type.layout)
                                           : ContentType{type.name, type.layout, type.table};
        same.deep_layout = type.deep_layout;
        *copy = &make_box(Arena::of(*box), std::move(same), TN_BOX_COPY, original.data);
    });
}

tn_status tn_boxed_open(const tn_object* box, uint64_t layout, void** data,
                        tn_error** error) noexcept {
    return tn_boxed_open_deep(box, layout, 0, data, error);
}

tn_status tn_boxed_open_deep(const tn_object* box, uint64_t layout, uint64_t deep_layout,
                             void** data, tn_error** error) noexcept {
    return guard(error, [&] {
        const Box& state = box_of(box);
        const std::uint64_t made_with = state.type.deep_layout;
        if (state.type.layout != layout ||
            (made_with != deep_layout && made_with != 0 && deep_layout != 0))
            fail(TN_MISMATCH,
                 "cannot open a box of {}: the code that made it lays that type out "
                 "differently; build both from the same source, with the same standard library and "
                 "-m options",
                 state.type.name);
        require(data, "the data") = state.data;
    });
}

void tn_boxed_note_use(const char* name, uint64_t deep_layout) noexcept {
    const auto caller = reinterpret_cast<std::uintptr_t>(__builtin_return_address(0));
    guard(nullptr, [&] {
        BoxUsers& users = immortal<BoxUsers>();
        const Lock lock(users.mutex);
        users.all.emplace(require_name(name, "the box's name"), std::pair(caller, deep_layout));
    });
}
