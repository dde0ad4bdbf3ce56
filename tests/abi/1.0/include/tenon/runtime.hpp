// The runtime: where a host loads plugins and creates objects.
#pragma once

#include <utility>

#include <tenon/group.hpp>
#include <tenon/helper_builder.hpp>
#include <tenon/plugin.hpp>
#include <tenon/ref.hpp>
#include <tenon/semaphore.hpp>

namespace tenon {

enum class Abstract : std::uint8_t { Include, Exclude };

// Owns type names, loaded plugins and a tree of objects. Any thread may use it, and a process may
// have several. Destroying it unloads every plugin, but whatever it made goes on working. It is
// move-only.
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

    // The runtime of the plugin, initialiser or object whose code is running; throws if there is
    // none. Destroying the result unloads nothing.
    static Runtime current() {
        tn_runtime* const running = tn_runtime_current();
        if (!running) throw Error(TN_WRONG_STATE, "no plugin or object is running on this thread");
        return Runtime(running);
    }

    // Checks a private copy of the file, loads the plugins that it needs, and loads the copy. The
    // path is not searched for. Loading one file again only counts, and needs another unload.
    // Throws if the file is refused, a dependency is missing, the init hook throws, or another file
    // is loaded under its name.
    Plugin load(detail::Name path, const LoadOptions& options = {}) const {
        tn_plugin* loaded = nullptr;
        checked(tn_runtime_load, handle(), path.c_str(), options.in_place ? TN_LOAD_IN_PLACE : 0,
                &loaded);
        return Plugin(loaded);
    }

    // The same for a plugin that is loaded or in the catalogue, by name:
    // require("zoo", ">=1.2 <2").
    Plugin require(detail::Name name, detail::Name versions = nullptr) const {
        tn_plugin* loaded = nullptr;
        checked(tn_runtime_require, handle(), name.c_str(), versions.c_str(), &loaded);
        return Plugin(loaded);
    }

    // Adds the directory's *.so files to the catalogue, from their manifests alone, and gives their
    // plugins. The first use of a type then loads its plugin. A broken file goes to the error
    // handler and is skipped. A library that is not a plugin is skipped in silence. Throws if the
    // directory cannot be read.
    std::vector<Plugin> scan(detail::Name directory) const {
        return Plugin::list(tn_runtime_scan, handle(), directory.c_str());
    }

    // Those that are loaded or in the catalogue, by name. Neither loads any. The second throws if
    // there is none.
    std::vector<Plugin> plugins() const { return Plugin::list(tn_runtime_plugins, handle()); }
    Plugin plugin(detail::Name name) const {
        tn_plugin* found = nullptr;
        checked(tn_runtime_plugin, handle(), name.c_str(), &found);
        return Plugin(found);
    }

    // A type of the host in this runtime alone, described as for TENON_EXPORT. Refused in a plugin.
    template <std::size_t Count>
    TN_HIDDEN Type add_type(const detail::MemberList<Count>& description) const {
        const detail::Descriptor descriptor(description);
        const tn_type* added = nullptr;
        checked(tn_runtime_add_type, handle(), &tn_this_module, &descriptor.desc, &added);
        return Type(added);
    }

    // These throw if no type has the name, or if several do. See Type::create for the rest.
    Type type(detail::Name name) const { return Type(find(name)); }
    template <class I = void> Ref<I> create(detail::Name name) const {
        return Type::create_from<I>(find(name), nullptr, 0);
    }
    template <class I = void> Ref<I> create(detail::Name name, const Settings& settings) const {
        return Type::create_from<I>(find(name), settings);
    }

    // This gives null instead.
    Type try_type(detail::Name name) const noexcept {
        return Type(tn_runtime_try_type(handle(), name.c_str()));
    }

    // The types that are loaded or in the catalogue, by name. With a base: that type and its
    // descendants, or that interface's implementers. Tenon's own types count too.
    std::vector<Type> types(detail::Name base = nullptr,
                            Abstract abstract = Abstract::Include) const {
        return Type::list(tn_runtime_types, handle(), base.c_str(), abstract == Abstract::Include);
    }
    template <class I> std::vector<Type> types(Abstract abstract = Abstract::Include) const {
        return types(detail::interface_name<I>(), abstract);
    }

    // A helper of the host in this runtime alone, as add_type is for a type.
    template <auto Function>
    TN_HIDDEN void add_helper(const HelperBuilder<Function>& helper) const {
        detail::with_descriptor(helper, [&](const tn_helper_desc& desc) {
            checked(tn_runtime_add_helper, handle(), &tn_this_module, &desc);
        });
    }

    // A helper that is loaded or in the catalogue. The handle follows reloads. With a Signature, it
    // throws unless the helper has those types, now and after each reload.
    template <class Signature = void> Helper<Signature> helper(detail::Name name) const {
        return Helper<Signature>::found_by(tn_runtime_helper, handle(), name.c_str(),
                                           detail::expected_signature<Signature>());
    }

    // The helper that was declared with this function: that very code, whatever replaces it.
    template <auto Function> Helper<detail::HelperSignature<Function>> helper() const {
        return Helper<detail::HelperSignature<Function>>::found_by(
            tn_runtime_helper_of, handle(), reinterpret_cast<tn_fn>(Function));
    }

    // The object at the path "/".
    Ref<> root() const {
        tn_object* found = nullptr;
        checked(tn_runtime_root, handle(), &found);
        return Ref<>::adopt(found);
    }

    // A path without a leading slash may start anywhere in the tree, and the empty one matches
    // every object. Only those that implement I, or are a `type`, count. Throws unless just one
    // matches.
    template <class I = void> Ref<I> resolve(detail::Name path, detail::Name type = nullptr) const {
        const char* filter = type.c_str();
        if constexpr (!std::is_void_v<I>) filter = filter ? filter : detail::interface_name<I>();
        tn_object* found = nullptr;
        checked(tn_runtime_resolve, handle(), path.c_str(), filter, &found);
        return Ref<I>::adopt(found);
    }

    // A new queue, which is serial unless asked otherwise.
    Queue queue(detail::Name label = "", const QueueOptions& options = {}) const {
        const tn_queue_desc desc{sizeof desc, label.c_str(),
                                 (options.concurrent ? TN_QUEUE_CONCURRENT : 0) |
                                     (options.inactive ? TN_QUEUE_INACTIVE : 0),
                                 static_cast<std::int32_t>(options.priority)};
        Queue made = detail::make<Queue>(tn_queue_new, handle(), &desc);
        tn_dispatch_forgive(made.handle());
        return made;
    }
    // The runtime's own queues. A global one is concurrent, and feeds the pool. The main one runs
    // nothing until some thread drains it.
    Queue global_queue(Priority priority = Priority::Normal) const {
        return detail::make<Queue>(tn_runtime_global_queue, handle(),
                                   static_cast<std::int32_t>(priority));
    }
    MainQueue main_queue() const {
        return detail::make<MainQueue>(tn_runtime_main_queue, handle());
    }

    // Each call makes a new one.
    Group group() const { return detail::make<Group>(tn_group_new, handle()); }
    Semaphore semaphore(std::int64_t units = 0) const {
        return detail::make<Semaphore>(tn_semaphore_new, handle(), units);
    }

    // Lets dynamic calls, properties and convert() turn a From into a To. Null removes it.
    template <class To, class From>
    void set_transform(const std::type_identity_t<Function<To(From)>>& transform) const {
        checked(tn_runtime_set_transform, handle(), detail::signature<To(From)>.letters,
                transform.handle());
    }
    template <class T> T convert(const Value& value) const {
        tn_value converted{};
        checked(tn_runtime_convert, handle(), value.handle(), detail::shape_of<T>(), &converted);
        return Value::adopt(converted).as<T>();
    }

    // Gets the errors that have no caller to go to, such as a destructor's. Without one they go to
    // standard error. The handler runs on the thread that has the error, so calls may overlap. Null
    // removes it.
    void set_error_handler(
        const Function<void(tn_status code, std::string_view message)>& handler) const {
        checked(tn_runtime_set_error_handler, handle(), handler.handle());
    }

    // Borrowed, for the C API.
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

} // namespace tenon
