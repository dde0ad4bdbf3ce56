#include "runtime/built_in_types.hpp"

#include <cstring>

#include "dispatch/future.hpp"
#include "dispatch/queue.hpp"
#include "dispatch/semaphore.hpp"
#include "export/descriptor.hpp"
#include "source/source.hpp"

namespace tenon::core {
namespace {

std::shared_ptr<const Definition> fundamental(const char* name, std::uint32_t traits,
                                              const char* description) {
    const auto made = std::make_shared<Definition>();
    made->name = name;
    made->label = made->name + " (Tenon)";
    made->description = description;
    made->traits = traits | TN_TRAIT_DERIVABLE;
    made->reloadable = true;
    return made;
}

tn_member declare(tn_member_kind kind, const char* name = "", const char* text = "") {
    return {kind, name, text, nullptr, nullptr, nullptr, 0, 0, 0};
}

template <class Code>
tn_member declare_code(tn_member_kind kind, Code* code, const char* name = "",
                       const char* text = "") {
    return {kind, name, text, reinterpret_cast<tn_fn>(code), nullptr, nullptr, 0, 0, 0};
}

template <class T> tn_member declare_storage(tn_member_kind kind, std::size_t offset = 0) {
    return {kind, "", "", nullptr, nullptr, nullptr, offset, sizeof(T), alignof(T)};
}

template <class T>
std::shared_ptr<const Definition> define(const char* name, tn_dispatch_type code,
                                         const char* description, std::vector<tn_member> members) {
    members.insert(members.begin(),
                   {declare(TN_MEMBER_DESCRIPTION, "", description), declare(TN_MEMBER_FINAL),
                    declare_storage<T>(TN_MEMBER_STATE)});
    const auto made = read_descriptor(
        {sizeof(tn_type_desc), name, members.data(), members.size(), sizeof(tn_member)}, "Tenon");
    made->dispatch_type = code;
    if constexpr (std::is_base_of_v<Dispatchable, T>) {
        static_assert(sizeof(T) <= Pool::largest_inline_state);
        made->retire = [](void* state) { static_cast<T*>(state)->retire(); };
    }
    return made;
}

template <class T> void construct_default(void* state) { new (state) T(); }

tn_value get_label(void* state) {
    const char* const label = static_cast<const Queue*>(state)->label();
    return tn_value_string(label, std::strlen(label));
}

struct QueueAttributes {
    bool concurrent;
    bool inactive;
    std::int32_t priority;
};

tn_value create_queue(void* state, tn_value label) {
    const auto& attributes = *static_cast<const QueueAttributes*>(state);
    tn_object* queue = nullptr;
    tn_error* error = nullptr;
    guard(&error, [&] {
        const std::string text(text_of(label));
        const tn_queue_desc desc{sizeof desc, text.c_str(),
                                 (attributes.concurrent ? TN_QUEUE_CONCURRENT : 0) |
                                     (attributes.inactive ? TN_QUEUE_INACTIVE : 0),
                                 attributes.priority};
        tn_queue_new(tn_runtime_current(), &desc, &queue, &error);
    });
    tn_raise(error);
    tn_dispatch_forgive(queue);
    return OwnedValue::adopt(queue).detach();
}

struct BuiltInDefinitions {
    Definitions all = {
        fundamental(TN_TYPE_OBJECT,
                    TN_TRAIT_CLASSED | TN_TRAIT_INSTANTIABLE | TN_TRAIT_DEEP_DERIVABLE,
                    "An object without state, and the parent of every type that names none."),
        fundamental(TN_TYPE_INTERFACE, TN_TRAIT_ABSTRACT,
                    "The parent of interfaces' declarations."),
        fundamental(TN_TYPE_BOXED, TN_TRAIT_ABSTRACT | TN_TRAIT_DEEP_DERIVABLE,
                    "The ancestor of value tables."),
        define<Queue>(TN_TYPE_QUEUE, TN_DISPATCH_QUEUE,
                      "Runs tasks. One that is created by name is serial.",
                      {declare_code(TN_MEMBER_CONSTRUCTOR, construct_default<Queue>),
                       declare(TN_MEMBER_PROPERTY, "label", "str"),
                       declare_code(TN_MEMBER_GETTER, get_label)}),
        define<Source>(
            TN_TYPE_SOURCE, TN_DISPATCH_EVENT_SOURCE, "Delivers events on a queue.",
            {declare(TN_MEMBER_ABSTRACT), declare(TN_MEMBER_SIGNAL, TN_SIGNAL_EVENT, "void(u64)")}),
        define<Semaphore>(TN_TYPE_SEMAPHORE, TN_DISPATCH_SEMAPHORE,
                          "Counts units. One that is created by name has none.",
                          {declare_code(TN_MEMBER_CONSTRUCTOR, construct_default<Semaphore>)}),
        define<Group>(TN_TYPE_GROUP, TN_DISPATCH_GROUP, "Counts unfinished work.",
                      {declare_code(TN_MEMBER_CONSTRUCTOR, construct_default<Group>)}),
        define<Future>(TN_TYPE_FUTURE, TN_DISPATCH_FUTURE, "The result of work on a queue.",
                       {declare(TN_MEMBER_ABSTRACT)}),
        define<QueueAttributes>(
            TN_TYPE_QUEUE_ATTRIBUTES, TN_DISPATCH_QUEUE_ATTRIBUTES,
            "Creates queues, for callers that have only names.",
            {declare(TN_MEMBER_PROPERTY, "concurrent", "bool"),
             declare_storage<bool>(TN_MEMBER_FIELD, offsetof(QueueAttributes, concurrent)),
             declare(TN_MEMBER_PROPERTY, "inactive", "bool"),
             declare_storage<bool>(TN_MEMBER_FIELD, offsetof(QueueAttributes, inactive)),
             declare(TN_MEMBER_PROPERTY, "priority",
                     "enum<tenon.Priority>:i32{low=-1,normal=0,high=1}"),
             declare_storage<std::int32_t>(TN_MEMBER_FIELD, offsetof(QueueAttributes, priority)),
             declare_code(TN_MEMBER_OWN_METHOD, create_queue, "create",
                          "ref<" TN_TYPE_QUEUE ">(str)")})};
};

} // namespace

const Definitions& built_in_definitions() { return immortal<const BuiltInDefinitions>().all; }

} // namespace tenon::core
