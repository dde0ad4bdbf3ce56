#include "remote/manager.hpp"

#include <filesystem>
#include <map>

#include <tenon/remote.h>

#include "remote/common.hpp"

namespace tenon::remote {
namespace {

using Lines = std::vector<std::string>;
using Pairs = std::vector<std::pair<std::string, std::string>>;

class Manager {
public:
    Lines load(const std::string& path) const {
        Lines notes;
        on_queue([&](const Runtime& runtime) {
            if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
                for (const Plugin& each : runtime.scan(path))
                    notes.push_back(fmt::format("found {} {}", each.name(), each.version()));
                return;
            }
            const Plugin plugin = runtime.load(path);
            notes.push_back(fmt::format("loaded {} {}", plugin.name(), plugin.version()));
        });
        return notes;
    }

    // A reload may wait for calls that need the queue, so it does not run there.
    std::string reload(const Pairs& plugins_and_files) {
        std::vector<Replacement> all;
        for (const auto& [name, file] : plugins_and_files)
            all.emplace_back(plugin_named(name), file.empty() ? nullptr : file.c_str());
        return Runtime::current().reload(all).text();
    }

    std::string unload(const std::string& name) {
        const Plugin plugin = plugin_named(name);
        std::string report;
        on_queue([&](const Runtime&) { report = plugin.unload().text(); });
        return report;
    }

    Lines why(const std::string& name) {
        const Report report = plugin_named(name).holders();
        Lines lines;
        if (report.unmapped()) lines.push_back(name + " is not mapped");
        for (const Holder& each : report.holders())
            lines.push_back(fmt::format("{} {} is held by {}", name, each.version, each.text));
        return lines;
    }

    Lines plugins() const {
        Lines names;
        for (const Plugin& each : Runtime::current().plugins()) names.push_back(each.name());
        return names;
    }

    Pairs types(const std::string& base) const {
        const Runtime runtime = Runtime::current();
        Pairs all;
        for (const Type& each : runtime.types(base.empty() ? nullptr : base.c_str()))
            all.emplace_back(each.name(), each.plugin());
        // The list may be empty because the name is unknown. If so, this look-up says so.
        if (all.empty() && !base.empty()) runtime.type(base);
        return all;
    }

    std::vector<std::tuple<std::string, std::string, bool>>
    settings(const std::string& type) const {
        std::vector<std::tuple<std::string, std::string, bool>> all;
        for (const MemberInfo& each : Runtime::current().type(type).members())
            if (each.kind != TN_MEMBER_METHOD && each.kind != TN_MEMBER_SIGNAL)
                all.emplace_back(each.name, each.signature, each.kind == TN_MEMBER_ARGUMENT);
        return all;
    }

    Ref<> create(const std::string& type_name, const Ref<>& parent, const std::string& name,
                 const std::vector<std::pair<std::string, Value>>& arguments) const {
        Settings given;
        for (const auto& [argument, value] : arguments) given.push_back({argument, value});
        Ref<> object;
        on_queue([&](const Runtime& runtime) {
            const Type type = runtime.type(type_name);
            if (type.is_singleton() && !given.empty())
                fail(TN_INVALID_ARGUMENT,
                     "{} is a singleton, so it cannot be given the argument {}", type_name,
                     given.front().name);
            object = type.is_singleton() ? type.singleton() : type.create_stopped(given);
            parent.add_child(name, object);
        });
        return object;
    }

    void unparent(const Ref<>& object) const {
        on_queue([&](const Runtime&) { object.unparent(); });
    }

    // As in an app file, a queued method runs on the main queue unless its object has a queue.
    void connect(const Ref<>& emitter, const std::string& signal, const Ref<>& target,
                 const std::string& method, bool is_queued) const {
        ConnectOptions options{.queued = is_queued};
        if (is_queued && target.queue().type_code() == TN_DISPATCH_GLOBAL_QUEUE)
            options.queue = Runtime::current().main_queue();
        emitter.connect(signal, target, method, options).detach();
    }

    void disconnect(const Ref<>& emitter, const std::string& signal, const Ref<>& target,
                    const std::string& method) const {
        throw_if(libtenon().disconnect(emitter.handle(), signal, target.handle(), method));
    }

    void revive(const Ref<>& object, const std::map<std::string, Value>& state) const {
        const Value whole(state);
        on_queue([&](const Runtime&) {
            throw_if(libtenon().revive(core::require(object.handle(), "the object"), whole.handle(),
                                       false));
        });
    }

    Value status() const { return Runtime::current().status(); }

    Queue queue;

private:
    template <class Work> void on_queue(Work work) const {
        const Runtime runtime = Runtime::current();
        queue && !queue.is_current() ? queue.sync([&] { work(runtime); }) : work(runtime);
    }

    // The runtime forgets an unloaded plugin, but the user may still ask why it stays mapped.
    Plugin plugin_named(const std::string& name) {
        {
            const Lock lock(mutex_);
            if (const auto found = plugins_.find(name); found != plugins_.end())
                return found->second;
        }
        const Plugin plugin = Runtime::current().plugin(name);
        const Lock lock(mutex_);
        return plugins_.emplace(name, plugin).first->second;
    }

    Mutex mutex_;
    std::map<std::string, Plugin> plugins_ TENON_GUARDED_BY(mutex_);
};

} // namespace

Ref<> make_manager(tn_runtime& runtime, const Queue& queue) {
    const Runtime shared = Runtime::share(&runtime);
    if (!tn_runtime_try_type(&runtime, TN_TYPE_MANAGER))
        // This fails if another thread has been quicker.
        guard(nullptr, [&] {
            shared.add_type(type<Manager>(TN_TYPE_MANAGER)
                                .description("Loads, reloads and examines a runtime's plugins.")
                                .method<&Manager::load>("load")
                                .method<&Manager::reload>("reload")
                                .method<&Manager::unload>("unload")
                                .method<&Manager::why>("why")
                                .method<&Manager::plugins>("plugins")
                                .method<&Manager::types>("types")
                                .method<&Manager::settings>("settings")
                                .method<&Manager::create>("create")
                                .method<&Manager::unparent>("unparent")
                                .method<&Manager::connect>("connect")
                                .method<&Manager::disconnect>("disconnect")
                                .method<&Manager::revive>("revive")
                                .method<&Manager::status>("status")
                                .property<&Manager::queue>("queue"));
        });
    Ref<> manager = shared.type(TN_TYPE_MANAGER).create({{"queue", queue}});
    manager.set_queue(shared.global_queue());
    return manager;
}

} // namespace tenon::remote
