// Runtime, through which a host loads plugins and creates objects.
#pragma once

#include <utility>

#include <tenon/group.hpp>
#include <tenon/helper_builder.hpp>
#include <tenon/plugin.hpp>
#include <tenon/ref.hpp>
#include <tenon/semaphore.hpp>
#include <tenon/type_builder.hpp>

namespace tenon {

enum class Abstract : std::uint8_t { Include, Exclude };

// Owns type names, loaded plugins and a tree of objects. Any thread may use a Runtime, and a
// process may have several. Destroying a Runtime unloads every plugin, but the objects that it
// created keep working. It is move-only.
class Runtime {
public:
    Runtime() : owns_(true) {
        tn_runtime* made = nullptr;
        checked(tn_runtime_new, &made);
        runtime_ = detail::RuntimeHandle(made);
    }
    Runtime(Runtime&& other) noexcept = default;
    Runtime& operator=(Runtime other) noexcept {
        std::swap(runtime_, other.runtime_);
        std::swap(owns_, other.owns_);
        return *this;
    }
    ~Runtime() {
        if (owns_) tn_runtime_close(handle());
    }

    // Returns the runtime of the plugin, initialiser or object whose code is running on this
    // thread, and throws if there is none. Destroying the result unloads nothing.
    static Runtime current() {
        tn_runtime* const running = tn_runtime_current();
        if (!running) throw Error(TN_WRONG_STATE, "no plugin or object is running on this thread");
        return Runtime(running);
    }

    // Returns a handle to a runtime of the C API. Destroying the result unloads nothing.
    static Runtime share(tn_runtime* borrowed) noexcept { return Runtime(borrowed); }

    // Loads a plugin from a checked private copy of the file, after the plugins that it needs. The
    // path is not searched for. Loading the same file again only raises a count, so it needs
    // another unload. Throws if the file is rejected, a dependency is missing, the init hook
    // throws, or a different file is loaded under the same plugin name.
    Plugin load(detail::Name path, const LoadOptions& options = {}) const {
        tn_plugin* loaded = nullptr;
        checked(tn_runtime_load, handle(), path.c_str(),
                (options.in_place ? TN_LOAD_IN_PLACE : 0) |
                    (options.stay_mapped ? TN_LOAD_STAY_MAPPED : 0),
                &loaded);
        return Plugin(loaded);
    }

    // Does what load() does, for a plugin that is loaded or known from a scan, given by name:
    // `require("zoo", ">=1.2 <2")`.
    Plugin require(detail::Name name, detail::Name versions = nullptr) const {
        tn_plugin* loaded = nullptr;
        checked(tn_runtime_require, handle(), name.c_str(), versions.c_str(), &loaded);
        return Plugin(loaded);
    }

    // Reloads several plugins at once, as in reload({{a, "liba.so"}, {b, "libb.so"}}). Either all
    // are replaced or none is. The new code may change an interface that only these plugins use. In
    // other respects this works like Plugin::reload().
    TENON_DETAIL_ON_DEMAND
    ReloadReport reload(const std::vector<Replacement>& replacements,
                        const ReloadOptions& options = {}) const {
        const auto all =
            detail::make_vector<tn_replacement>(replacements.size(), [&](std::size_t i) {
                const Replacement& each = replacements[i];
                return tn_replacement{each.plugin.handle(),
                                      each.path ? each.path->c_str() : nullptr};
            });
        Plugin::OwnedReport made;
        checked(tn_runtime_reload, handle(), all.data(), all.size(),
                Plugin::reload_timeout(options.timeout), &made.report);
        return ReloadReport(made.report);
    }

    // Reads the manifests of the directory's *.so files without loading them, and returns their
    // plugins. The first use of one of their types then loads its plugin. A broken file is reported
    // to the error handler and skipped; a library that is not a plugin is skipped silently. Throws
    // if the directory cannot be read.
    TENON_DETAIL_ON_DEMAND
    std::vector<Plugin> scan(detail::Name directory) const {
        return Plugin::list(tn_runtime_scan, handle(), directory.c_str());
    }

    // plugins() lists the plugins that are loaded or known from a scan, sorted by name. plugin()
    // finds one by name, and throws if there is none. Neither loads anything.
    TENON_DETAIL_ON_DEMAND
    std::vector<Plugin> plugins() const { return Plugin::list(tn_runtime_plugins, handle()); }
    Plugin plugin(detail::Name name) const {
        tn_plugin* found = nullptr;
        checked(tn_runtime_plugin, handle(), name.c_str(), &found);
        return Plugin(found);
    }

    // Adds a type of the host to this runtime only. Describe it as for TENON_EXPORT. Throws in a
    // plugin.
    template <class T, std::size_t Count, class... Facts>
    TN_HIDDEN Type add_type(const TypeBuilder<T, Count, Facts...>& description) const {
        const detail::Descriptor descriptor(detail::complete(description));
        const tn_type* added = nullptr;
        checked(tn_runtime_add_type, handle(), &tn_this_module, &descriptor.desc, &added);
        return Type(added);
    }

    // These find a type by name, or create an object of it as Type::create does. They throw unless
    // exactly one type has the name.
    Type type(detail::Name name) const { return Type(find(name)); }
    template <class I = void> Ref<I> create(detail::Name name) const {
        return Type::make<I>(find(name), nullptr, 0);
    }
    template <class I = void> Ref<I> create(detail::Name name, const Settings& settings) const {
        return Type::make<I>(find(name), settings);
    }

    // Does what type() does, but returns a null Type instead of throwing when the look-up fails.
    Type try_type(detail::Name name) const noexcept {
        return Type(tn_runtime_try_type(handle(), name.c_str()));
    }

    // Lists the types that are loaded or known from a scan, including Tenon's own, sorted by name.
    // Given a `base`, lists only that type and its descendants, or that interface's implementers.
    std::vector<Type> types(detail::Name base = nullptr,
                            Abstract abstract = Abstract::Include) const {
        return Type::list(tn_runtime_types, handle(), base.c_str(), abstract == Abstract::Include);
    }
    template <class I> std::vector<Type> types(Abstract abstract = Abstract::Include) const {
        return types(detail::interface_name<I>(), abstract);
    }

    // Adds a helper of the host to this runtime only.
    template <auto Function>
    TN_HIDDEN void add_helper(const HelperBuilder<Function>& helper) const {
        detail::with_descriptor(helper, [&](const tn_helper_desc& desc) {
            checked(tn_runtime_add_helper, handle(), &tn_this_module, &desc);
        });
    }

    // Finds a helper of the host, or of a plugin that is loaded or known from a scan. The handle
    // follows reloads. Given a Signature, a helper with other types causes an Error, now and after
    // each reload.
    template <class Signature = void> Helper<Signature> helper(detail::Name name) const {
        return Helper<Signature>::look_up(tn_runtime_helper, handle(), name.c_str(),
                                          detail::expected_signature<Signature>());
    }

    // Finds the helper that was declared with `Function`. The handle keeps referring to that exact
    // code, even after a reload has replaced it.
    template <auto Function> Helper<detail::HelperSignature<Function>> helper() const {
        return Helper<detail::HelperSignature<Function>>::look_up(
            tn_runtime_helper_of, handle(), reinterpret_cast<tn_fn>(Function));
    }

    // Returns the root of the tree of objects, whose path is "/".
    Ref<> root() const {
        tn_object* found = nullptr;
        checked(tn_runtime_root, handle(), &found);
        return Ref<>::adopt(found);
    }

    // Returns the object that matches `path`, and throws unless exactly one does. A path without a
    // leading slash may start anywhere in the tree, and the empty path matches every object. If
    // `type` is given, only objects of that type can match. Otherwise only those that implement I
    // can.
    template <class I = void> Ref<I> resolve(detail::Name path, detail::Name type = nullptr) const {
        const char* filter = type.c_str();
        if constexpr (!std::is_void_v<I>) filter = filter ? filter : detail::interface_name<I>();
        tn_object* found = nullptr;
        checked(tn_runtime_resolve, handle(), path.c_str(), filter, &found);
        return Ref<I>::adopt(found);
    }

    // Creates a queue, which is serial unless the options say otherwise.
    Queue queue(detail::Name label = "", const QueueOptions& options = {}) const {
        const tn_queue_desc desc{sizeof desc, label.c_str(),
                                 (options.concurrent ? TN_QUEUE_CONCURRENT : 0) |
                                     (options.inactive ? TN_QUEUE_INACTIVE : 0),
                                 static_cast<std::int32_t>(options.priority)};
        Queue made = detail::make<Queue>(tn_queue_new, handle(), &desc);
        tn_dispatch_forgive(made.handle());
        return made;
    }
    // These return the runtime's own queues. A global queue is concurrent, and runs its tasks on
    // the thread pool. The main queue runs nothing until a thread drains it.
    Queue global_queue(Priority priority = Priority::Normal) const {
        return detail::make<Queue>(tn_runtime_global_queue, handle(),
                                   static_cast<std::int32_t>(priority));
    }
    MainQueue main_queue() const {
        return detail::make<MainQueue>(tn_runtime_main_queue, handle());
    }

    // These create a new group or semaphore on each call.
    Group group() const { return detail::make<Group>(tn_group_new, handle()); }
    Semaphore semaphore(std::int64_t units = 0) const {
        return detail::make<Semaphore>(tn_semaphore_new, handle(), units);
    }

    // Registers the conversion from From to To that dynamic calls, properties and convert() use.
    // Null removes the conversion.
    template <class To, class From>
    void set_transform(const std::type_identity_t<Function<To(From)>>& transform) const {
        checked(tn_runtime_set_transform, handle(), detail::signature<To(From)>.chars,
                transform.handle());
    }
    template <class T> T convert(const Value& value) const {
        tn_value converted{};
        checked(tn_runtime_convert, handle(), value.handle(), detail::shape_of<T>(), &converted);
        return Value::adopt(converted).as<T>();
    }

    // Returns a map that describes the runtime at this moment, with the lists "plugins", "queues"
    // and "reloads". The manual's page on the command gives their keys.
    Value status() const {
        tn_value made{};
        checked(tn_runtime_status, handle(), &made);
        return Value::adopt(made);
    }

    // Sets the function that receives errors which have no caller, such as a destructor's; null
    // removes it. Without a handler, such errors go to standard error. The handler runs on the
    // thread where the error occurs, so calls may overlap.
    void set_error_handler(
        const Function<void(tn_status code, std::string_view message)>& handler) const {
        checked(tn_runtime_set_error_handler, handle(), handler.handle());
    }

    // Returns the pointer for the C API, without passing on ownership.
    tn_runtime* handle() const noexcept { return runtime_.get(); }

private:
    explicit Runtime(tn_runtime* borrowed) noexcept
        : runtime_(detail::RuntimeHandle::share(borrowed)) {}

    const tn_type* find(detail::Name name) const {
        const tn_type* found = nullptr;
        checked(tn_runtime_type, handle(), name.c_str(), &found);
        return found;
    }

    detail::RuntimeHandle runtime_;
    bool owns_ = false;
};

template <> struct detail::HandleTraits<Runtime> : CopiedHandle<"tenon.Runtime"> {};

} // namespace tenon
