#include "object/types/runtime.hpp"

#include <cstdio>

#include "base/descriptor.hpp"
#include "object/code/module.hpp"
#include "object/instances/create.hpp"
#include "object/instances/extras.hpp"
#include "object/types/class.hpp"
#include "object/values/convert.hpp"
#include "object/values/function.hpp"

using namespace tenon::core;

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

} // namespace

void tn_runtime::open(const Definitions& built_in) {
    host_ = SharedPtr<Owner>::make(this);
    add_host_types(Definitions{
        fundamental(TN_TYPE_OBJECT,
                    TN_TRAIT_CLASSED | TN_TRAIT_INSTANTIABLE | TN_TRAIT_DEEP_DERIVABLE,
                    "An object without state, and the parent of every type that names none."),
        fundamental(TN_TYPE_INTERFACE, TN_TRAIT_ABSTRACT,
                    "The parent of interfaces' declarations."),
        fundamental(TN_TYPE_BOXED, TN_TRAIT_ABSTRACT | TN_TRAIT_DEEP_DERIVABLE,
                    "The ancestor of value tables.")});
    add_host_types(built_in);
    add_host_types();
}

void tn_runtime::require_open() const {
    if (!host_) fail(TN_WRONG_STATE, "the runtime is closed");
}

SharedPtr<Owner> tn_runtime::host() {
    const std::lock_guard lock(mutex_);
    require_open();
    return host_;
}

std::vector<Class*> tn_runtime::add_host_types(const Definitions& definitions) {
    const std::lock_guard lock(mutex_);
    require_open();
    std::vector<Class*> classes = stage(*host_, {}, definitions);
    publish(classes);
    return classes;
}

const tn_type& tn_runtime::add_host_type(std::shared_ptr<const Definition> definition) {
    return *add_host_types(Definitions{std::move(definition)}).front()->type;
}

// An export that looks a type up comes back here, and sees those that have run before it.
bool tn_runtime::add_host_types() {
    const Turn turn(exporting_);
    if (!turn) return false;
    const tn_export* last = last_host_export_;
    std::list<PendingExport> added;
    for (const tn_export* each : Module::host().exports_after(last)) added.push_back({each});
    pending_exports_.splice(pending_exports_.end(), added);
    last_host_export_ = last;
    if (pending_exports_.empty()) return false;

    std::unique_lock lock(mutex_);
    if (!host_) return false;
    Owner& host = *host_;
    const Pin pin(host, TN_HOLDER_CALL, "call");
    lock.unlock();
    while (!pending_exports_.empty()) {
        std::list<PendingExport> next;
        next.splice(next.end(), pending_exports_, pending_exports_.begin());
        Definitions definitions;
        tn_registrar registrar{host, "the host", definitions, nullptr, next.front().helpers_added};
        tn_error* error = nullptr;
        guard(&error, [&] {
            run_export(*next.front().entry, registrar);
            add_host_types(definitions);
        });
        next.front().helpers_added = registrar.helpers_added;
        if (error && error->is_shortage) pending_exports_.splice(pending_exports_.begin(), next);
        if (error) throw Failure(error);
    }
    return true;
}

bool tn_runtime::provide(const tn_type& type) {
    const Availability found = availability(type);
    if (found == Availability::Offered) load_on_demand(type.plugin, type.name.name);
    return found != Availability::Gone;
}

tn_frame* tn_runtime::enter_base(const Class& heir, std::string_view name, bool any_will_do) {
    for (bool is_last_try = false;;) {
        // A reload closes all of an owner's gates at once, and this thread is inside one.
        if (const Class* const sibling = heir.owner().find(name))
            return push_frame(sibling, nullptr);
        if (const tn_type* const foreign = find_foreign_base(name, *heir.type, any_will_do)) {
            if (tn_frame* const frame = try_enter_class(*foreign)) return frame;
        } else if (std::exchange(is_last_try, true) || !look_around()) {
            return nullptr;
        }
    }
}

OwnedValue tn_runtime::root() {
    OwnedValue spare; // Goes after the lock.
    std::unique_lock lock(mutex_);
    if (!has_had_root_) {
        lock.unlock();
        tn_object* made = nullptr;
        tn_error* error = nullptr;
        if (tn_type_create(&search(TN_TYPE_OBJECT, ""), nullptr, nullptr, 0, &made, nullptr,
                           &error) != TN_OK)
            throw Failure(error);
        spare = OwnedValue::adopt(made);
        Extras::of(Object::from(made)).node.is_root = true;
        lock.lock();
        if (!std::exchange(has_had_root_, true)) root_ = std::move(spare);
    }
    if (!root_.handle()) fail(TN_WRONG_STATE, "the runtime is closed");
    return OwnedValue::copy(root_.get());
}

OwnedValue tn_runtime::error_handler() {
    const std::lock_guard lock(mutex_);
    return OwnedValue::copy(error_handler_.get());
}

void tn_runtime::set_error_handler(OwnedValue function) {
    const std::lock_guard lock(mutex_);
    require_open();
    std::swap(error_handler_, function);
}

OwnedValue tn_runtime::find_transform(tn_value from, const Shape& to) {
    std::vector<OwnedValue> candidates;
    {
        const std::lock_guard lock(mutex_);
        for (const auto& [call, function] : transforms_)
            if (function.handle() && &Shape::from_id(call).part() == &to)
                candidates.push_back(OwnedValue::copy(function.get()));
    }
    for (OwnedValue& each : candidates)
        if (conforms(from, function_shape(each.handle()).part(1))) return std::move(each);
    return {};
}

void tn_runtime::set_transform(const Shape& call, OwnedValue function) {
    const std::lock_guard lock(mutex_);
    require_open();
    std::swap(transforms_[call.id], function);
}

void tn_runtime::release_root() noexcept {
    OwnedValue root;
    {
        const std::lock_guard lock(mutex_);
        has_had_root_ = true;
        std::swap(root, root_);
    }
    root = {};
    release_kept({});
}

void tn_runtime::close() noexcept {
    release_root();
    close_names();
    SharedPtr<Owner> host;
    OwnedValue handler;
    std::map<tn_shape, OwnedValue> transforms;
    {
        const std::lock_guard lock(mutex_);
        host = std::move(host_);
        std::swap(handler, error_handler_);
        transforms.swap(transforms_);
    }
    if (!host) return;
    publish({}, host.get(), nullptr);
    release_kept({});
    host->withdraw();
    Owner::collect();
}

void tenon::core::report_unhandled(tn_runtime* runtime, std::string_view subject,
                                   const Failure& failure) noexcept {
    static constinit thread_local bool reporting = false;
    const bool is_nested = std::exchange(reporting, true);
    bool handled = false;
    guard(nullptr, [&] {
        const OwnedValue handler = runtime && !is_nested ? runtime->error_handler() : OwnedValue();
        if (!handler.handle()) return;
        const std::string message = fmt::format("{}: {}", subject, failure.what());
        const tn_value arguments[] = {tn_value_uint(failure.error().code),
                                      tn_value_string(message.data(), message.size())};
        call_function(*handler.handle(), arguments);
        handled = true;
    });
    reporting = is_nested;
    if (!handled)
        std::fprintf(stderr, "tenon: %.*s: %s\n", static_cast<int>(subject.size()), subject.data(),
                     failure.what());
}

void tn_runtime_close(tn_runtime* runtime) noexcept {
    if (runtime) runtime->close();
}

tn_runtime* tn_runtime_retain(tn_runtime* runtime) noexcept {
    if (runtime) runtime->retain();
    return runtime;
}

void tn_runtime_release(tn_runtime* runtime) noexcept {
    if (runtime) runtime->release();
}

tn_runtime* tn_runtime_current() noexcept {
    if (const Object* object = running_home().object) return Class::of(*object).runtime;
    const tn_frame* const frame = innermost_frame();
    return frame ? Class::of(frame->gate).runtime : nullptr;
}

tn_status tn_runtime_add_type(tn_runtime* runtime, tn_module* module, const tn_type_desc* desc,
                              const tn_type** type, tn_error** error) noexcept {
    return guard(error, [&] {
        auto definition = Definition::read(require_descriptor(desc, "the descriptor"), "the host");
        if (module)
            fail(TN_WRONG_STATE,
                 "cannot add {}: a plugin's types must be in its manifest; export it", desc->name);
        for (std::size_t i = 0; i < desc->member_count; ++i) {
            const tn_member& member = element(desc->members, desc->member_size, i);
            Owner::of(nullptr, member.call ? member.call : reinterpret_cast<tn_fn>(member.invoke));
        }
        require(runtime, "the runtime").add_host_types();
        const tn_type& added = runtime->add_host_type(std::move(definition));
        if (type) *type = &added;
    });
}

tn_status tn_runtime_type(tn_runtime* runtime, const char* name, const tn_type** type,
                          tn_error** error) noexcept {
    return guard(error, [&] {
        require(type, "the type") =
            &require(runtime, "the runtime").find(&require(name, "the name"));
    });
}

const tn_type* tn_runtime_try_type(tn_runtime* runtime, const char* name) noexcept {
    if (!runtime || !name) return nullptr;
    if (const tn_type* const found = runtime->sole(name)) return found;
    try {
        runtime->look_around();
        if (const auto found = runtime->namesakes(name); found.size() == 1) return found.front();
    } catch (const Failure& failure) {
        report_unhandled(runtime, "an export of the host", failure);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
    return runtime->sole(name);
}

const tn_type* tn_runtime_try_type_id(tn_runtime* runtime, uint32_t id) noexcept {
    return runtime ? runtime->with_id(id) : nullptr;
}

tn_status tn_runtime_set_transform(tn_runtime* runtime, const char* signature, tn_object* function,
                                   tn_error** error) noexcept {
    return guard(error, [&] {
        const Shape& call = Shape::parse_call(signature);
        if (call.parts.size() != 2 || call.part().form == Shape::Form::Void)
            fail(TN_INVALID_ARGUMENT, "a transform is To(From), not {}", call.name);
        require(runtime, "the runtime").set_transform(call, share_function(function, call));
    });
}

tn_status tn_runtime_convert(tn_runtime* runtime, tn_value value, tn_shape shape,
                             tn_value* converted, tn_error** error) noexcept {
    return guard(error, [&] {
        require(converted, "the converted value");
        *converted =
            convert(value, Shape::from_id(shape), &require(runtime, "the runtime")).detach();
    });
}

tn_status tn_runtime_set_error_handler(tn_runtime* runtime, tn_object* function,
                                       tn_error** error) noexcept {
    return guard(error, [&] {
        require(runtime, "the runtime")
            .set_error_handler(share_function(function, Shape::parse("void(u32,str)")));
    });
}
