#include "remote/operations.hpp"

#include <tenon.capnp.h>

#include "remote/function.hpp"
#include "remote/workers.hpp"

namespace tenon::remote {
namespace {

static_assert(static_cast<int>(Operation::Isolation) ==
              static_cast<int>(wire::Operation::ISOLATION));

// Calls a function of the C API whose last arguments are a result and an error.
template <class Function, class... Args> Value result_of(Function function, Args... arguments) {
    tn_value result = tn_value_none();
    checked(function, arguments..., &result);
    return Value::adopt(result);
}

bool is_tree_member(const Ref<>& object, std::string_view name) {
    for (const MemberInfo& each : object.members())
        if (each.name == name && (each.kind == TN_MEMBER_LINK || each.kind == TN_MEMBER_WEAK_LINK ||
                                  each.kind == TN_MEMBER_CHILD))
            return true;
    return false;
}

class Performer {
public:
    Performer(const bridge::Site& site, const Access& access,
              const bridge::Request& request) noexcept
        : site_(site), access_(access), request_(request), name_(request.name.data()) {}

    Value for_process() const {
        switch (request_.operation) {
        case Operation::Hello:
            if (const auto version = argument<std::uint32_t>(0); version != wire::VERSION)
                fail(TN_MISMATCH, "the client speaks version {} of the protocol, and the server {}",
                     version, wire::VERSION);
            return wire::VERSION;
        case Operation::Resolve: return access_.scope.resolve(*site_.runtime, nullptr, name_);
        case Operation::Manage:
            require_grant("load, reload or examine its plugins");
            return access_.manager;
        case Operation::Isolation: return isolation(nullptr);
        default: refuse();
        }
    }

    Value for_function(tn_object& function) const {
        const Operation asked = request_.operation;
        if (asked != Operation::Call && asked != Operation::Deliver && asked != Operation::Post)
            refuse();
        return result_of(tn_function_call, &function, request_.arguments.data(),
                         request_.arguments.size());
    }

    // These operations run the object's own code, and so belong on its queue.
    bool needs_queue(const tn_object& object) const noexcept {
        const Operation asked = request_.operation;
        const bool is_listed = (asked >= Operation::Call && asked <= Operation::Emit) ||
                               (asked >= Operation::State && asked <= Operation::Stop);
        // The "queue" of a queue, a source or a future is where its work runs.
        return is_listed && tn_dispatch_type_code(&object) == TN_DISPATCH_NONE;
    }

    Value for_object(Export& target, const Ref<>& object) const {
        tn_object* const handle = object.handle();
        switch (request_.operation) {
        case Operation::Call: return call(*handle);
        case Operation::Get: return get(object);
        case Operation::Set:
        case Operation::SetText: set(object); break;
        case Operation::Notify: checked(tn_object_notify, handle, name_); break;
        case Operation::Freeze: target.freeze(*handle); break;
        case Operation::Thaw: target.thaw(*handle); break;
        case Operation::Emit: return emit(*handle);
        case Operation::Connect: return connect(*handle);
        case Operation::State: return state(object);
        case Operation::Start: object.start(); break;
        case Operation::Stop: object.stop(); break;
        case Operation::Members: return members(object);
        case Operation::Path: return access_.scope.path_of(object);
        case Operation::Parent: return access_.scope.parent_of(object);
        case Operation::Resolve: return access_.scope.resolve(*site_.runtime, object, name_);
        case Operation::Isolation: return isolation(handle);
        default: refuse();
        }
        return {};
    }

    Value let_go(Export& target) const {
        if (target.kind != TN_KIND_OBJECT) refuse();
        return target.let_go(site_, argument<std::uint64_t>(0), argument(1));
    }

private:
    [[noreturn]] void refuse() const {
        fail(TN_INVALID_ARGUMENT, "operation {} does not apply to this target",
             static_cast<int>(request_.operation));
    }

    void require_grant(const char* action) const {
        if (!access_.manager) fail(TN_DENIED, "the other process does not let this one {}", action);
    }

    tn_value argument(std::size_t index) const {
        if (index >= request_.arguments.size())
            fail(TN_INVALID_ARGUMENT, "the request lacks argument {}", index + 1);
        return request_.arguments[index];
    }

    template <class T> T argument(std::size_t index) const {
        return result_of(tn_value_copy, argument(index)).template as<T>();
    }

    Value call(tn_object& object) const {
        if (*name_ == '\0' && tn_dispatch_type_code(&object) == TN_DISPATCH_FUTURE)
            return result_of(tn_future_get, &object);
        return result_of(tn_object_call, &object, name_, request_.arguments.data(),
                         request_.arguments.size());
    }

    // A link reads as its target's path, which must be one of the peer's.
    Value get(const Ref<>& object) const {
        Value value = object.get(name_);
        const bool is_path =
            value.kind() == TN_KIND_STRING && text_of(value.handle()).starts_with('/');
        if (!access_.scope.is_confined() || (!is_path && value.kind() != TN_KIND_OBJECT) ||
            !is_tree_member(object, name_))
            return value;
        const Ref<> target = access_.scope.resolve(*site_.runtime, object, name_);
        return is_path ? Value(access_.scope.path_of(target)) : Value(target);
    }

    // A link can be set to a path, which must be one of the peer's.
    void set(const Ref<>& object) const {
        const bool is_text = request_.operation == Operation::SetText;
        if (access_.scope.is_confined() &&
            (is_text || tn_value_kind(argument(0)) == TN_KIND_STRING) &&
            is_tree_member(object, name_)) {
            const auto path = argument<std::string>(0);
            const bool clears = path.empty() || (is_text && path == "none");
            object.set(name_,
                       clears ? nullptr : access_.scope.resolve(*site_.runtime, nullptr, path));
        } else if (is_text) {
            checked(tn_object_set_text, object.handle(), name_, argument<std::string>(0).c_str());
        } else {
            checked(tn_object_set, object.handle(), name_, argument(0));
        }
    }

    Value emit(tn_object& object) const {
        const auto detail = argument<std::string>(0);
        return result_of(tn_object_emit, &object, name_, detail.empty() ? nullptr : detail.c_str(),
                         request_.arguments.data() + 1, request_.arguments.size() - 1);
    }

    Value connect(tn_object& object) const {
        tn_value result = tn_value_none();
        throw_if(libtenon().subscribe(site_, object, request_, result));
        return Value::adopt(result);
    }

    // A state has private members, which may refer to objects outside the scope.
    Value state(const Ref<>& object) const {
        if (access_.scope.is_confined()) require_grant("read the whole state of an object");
        return object.state();
    }

    static Value members(const Ref<>& object) {
        using Text = std::string;
        std::vector<
            std::tuple<std::uint32_t, std::uint32_t, Text, Text, Text, Text, Value, Value, Value>>
            all;
        for (const MemberInfo& each : object.members())
            all.emplace_back(each.kind,
                             (each.readable ? TN_ACCESS_READ : 0) |
                                 (each.writable ? TN_ACCESS_WRITE : 0) |
                                 (each.stored ? TN_ACCESS_STORED : 0),
                             each.name, each.signature, each.origin, each.description,
                             each.default_value, each.minimum, each.maximum);
        return all;
    }

    Value isolation(tn_object* object) const {
        if (!access_.is_isolation) fail(TN_DENIED, "only a host and its own child may ask that");
        tn_value result = tn_value_none();
        throw_if(libtenon().serve_isolation(site_, object, request_, result));
        return Value::adopt(result);
    }

    const bridge::Site& site_;
    const Access& access_;
    const bridge::Request& request_;
    const char* const name_;
};

} // namespace

Value perform(const bridge::Site& site, const Access& access, Export* target,
              const bridge::Request& request, const std::function<void()>& begin) {
    const Performer performer(site, access, request);
    const bool lets_go = target && request.operation == Operation::LetGo;
    if (!lets_go && access.has_default_queue)
        throw_if(libtenon().require_main_queue(*site.runtime));
    if (!lets_go) begin();
    if (!target) return performer.for_process();

    Value result;
    const auto run_on = [&](tn_object* object, tn_object* otherwise,
                            const std::function<Value()>& work) {
        tn_error* error = nullptr;
        throw_if(libtenon().run_on_queue(object, otherwise, [&, number = Chain::current()] {
            const Chain chain(number);
            error = error_of([&] { result = work(); });
        }));
        throw_if(error);
        return std::move(result);
    };
    tn_object* const queue = access.queue.handle();
    // The object must not be held here, or its destruction would come after the answer.
    if (lets_go) return run_on(nullptr, queue, [&] { return performer.let_go(*target); });

    const Handle held = target->object();
    if (!held.get()) fail(TN_NOT_FOUND, "the object has been destroyed in its own process");
    const auto work = [&] {
        begin();
        return target->kind == TN_KIND_FUNCTION
                   ? performer.for_function(*held.get())
                   : performer.for_object(*target, Ref<>::adopt(tn_object_retain(held.get())));
    };
    const bool needs_queue =
        target->kind == TN_KIND_FUNCTION ? queue != nullptr : performer.needs_queue(*held.get());
    return needs_queue ? run_on(held.get(), queue, std::cref(work)) : work();
}

void retire(const std::shared_ptr<Export>& ending, const Queue& queue) noexcept {
    const auto post = [&] {
        const Value action = make_action([ending] { ending->retire(); });
        tn_object* future = nullptr;
        checked(tn_queue_submit, queue.handle(), action.handle().as.object, &future);
        tn_object_release(future);
    };
    if (ending->try_retire()) return;
    if (!queue || guard(nullptr, post) != TN_OK) ending->retire();
}

} // namespace tenon::remote
