// Implements what libtenon does for libtenon-remote.
#include "base/bridge.hpp"

#include "base/poll.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/future.hpp"
#include "dispatch/main_queue.hpp"
#include "dispatch/object_queue.hpp"
#include "dispatch/sync.hpp"
#include "function/error_handler.hpp"
#include "isolation/child.hpp"
#include "isolation/host.hpp"
#include "proxy/proxies.hpp"
#include "signal/connect.hpp"

namespace tenon::core {
namespace {

class Bridge final : public bridge::Core { // NOLINT(*-virtual-class-destructor): it is static.
    using Site = bridge::Site;

    tn_error* describe(tn_object& object, tn_value& text) const noexcept override {
        return error_of([&] { text = OwnedValue::string(describe_for_proxy(object)).detach(); });
    }

    tn_error* make_proxy(const Site& site, std::string_view description,
                         const bridge::SharedChannel& channel,
                         tn_object*& made) const noexcept override {
        return error_of([&] {
            made = core::make_proxy(*site.runtime, code_of(site), description, channel)
                       .detach()
                       .as.object;
        });
    }

    tn_error* make_function(const Site& site, tn_shape call, const bridge::SharedChannel& channel,
                            bool keeps_process, tn_object*& made) const noexcept override {
        return error_of([&] {
            made = make_function_proxy(keeps_process ? code_of(site) : nullptr,
                                       Shape::from_id(call), channel)
                       .detach()
                       .as.object;
        });
    }

    tn_error* make_future(tn_runtime& runtime, tn_object*& made) const noexcept override {
        return error_of([&] {
            const auto queue = runtime.get<Dispatcher>().global_queue(TN_PRIORITY_NORMAL);
            made = Dispatcher::make_beside<Future>(*queue).detach();
        });
    }

    void complete(tn_object& future, tn_value result, tn_error* error,
                  bool is_quiet) const noexcept override {
        OwnedValue copy;
        if (!error) error = error_of([&] { copy = OwnedValue::copy(result); });
        Future& state = *try_from<Future>(&future);
        if (is_quiet) state.disregard();
        state.complete(std::move(copy), error);
    }

    bridge::SharedChannel channel_of(const tn_object& object) const noexcept override {
        return core::channel_of(object);
    }

    tn_error* redirect(tn_object& proxy, tn_object& other) const noexcept override {
        return error_of([&] {
            if (!is_proxy(proxy) || !is_proxy(other) ||
                Class::of(proxy).name != Class::of(other).name)
                fail(TN_WRONG_TYPE, "it was a {}, and is now a {}", Arena::of(proxy).name,
                     Arena::of(other).name);
            core::redirect(Object::from(&proxy), Object::from(&other));
        });
    }

    bool release_unless_last(tn_object& object) const noexcept override {
        return static_cast<Object&>(object).release_if_shared();
    }

    // The frame marks the thread as one of the plugin's, as it does for a tenon::Thread.
    void work_for(const Site& site, const std::function<void()>& work) const noexcept override {
        std::optional<Pin> pin;
        std::optional<Entry> entry;
        if (Owner* const code = code_of(site))
            guard(nullptr, [&] {
                pin.emplace(*code, TN_HOLDER_CALL, "call");
                entry.emplace(push_frame(&code->threads(), nullptr));
            });
        work();
    }

    tn_error* run_on_queue(tn_object* object, tn_object* otherwise,
                           const std::function<void()>& work) const noexcept override {
        return error_of([&] {
            const SideTable* const table = object ? SideTable::find(*object) : nullptr;
            const OwnedValue own = table ? object_queue(*table) : OwnedValue();
            tn_object* const queue = own.handle() ? own.handle() : otherwise;
            queue ? run_on_or_within(from<Queue>(queue), work) : work();
        });
    }

    tn_error* subscribe(const Site& site, tn_object& emitter, const bridge::Request& request,
                        tn_value& result) const noexcept override {
        return error_of([&] {
            result = accept_subscription(live_instance(&emitter), request, code_of(site)).detach();
        });
    }

    tn_error* disconnect(tn_object* emitter, std::string_view signal, tn_object* target,
                         std::string_view method) const noexcept override {
        return error_of([&] {
            disconnect_method(live_instance(emitter), signal, live_instance(target), method);
        });
    }

    tn_error* serve_isolation(const Site& site, tn_object* object, const bridge::Request& request,
                              tn_value& result) const noexcept override {
        return error_of([&] {
            Owner* const code = code_of(site);
            result = (code ? serve_child(static_cast<Generation&>(*code), request)
                           : site.runtime->get<Child>().serve(object, request))
                         .detach();
        });
    }

    void report(tn_runtime& runtime, std::string_view subject,
                tn_error& error) const noexcept override {
        report_unhandled(&runtime, subject, Failure(tn_error_retain(&error)));
    }

    tn_error* at_close(tn_runtime& runtime,
                       std::weak_ptr<std::function<void()>> action) const noexcept override {
        return error_of([&] { runtime.get<ProxyTypes>().at_close(std::move(action)); });
    }

    bool is_main_thread(tn_runtime& runtime) const noexcept override {
        return runtime.get<MainThread>().is_this_thread();
    }

    tn_error* require_main_queue(tn_runtime& runtime) const noexcept override {
        return error_of([&] {
            const ExternalRef<Queue> main = runtime.get<Dispatcher>().main_queue();
            if (!poll_until(Clock::now() + std::chrono::seconds(5),
                            [&] { return static_cast<MainQueue&>(*main).has_been_served(); }))
                fail(TN_WRONG_STATE,
                     "the server does not run its main queue, on which it serves requests; have it "
                     "drain that queue or, if its objects have locks, give serve a global queue");
        });
    }

    tn_error* load_isolated(tn_runtime* runtime, const char* path, bridge::Launcher launcher,
                            tn_plugin** plugin) const noexcept override {
        return error_of([&] {
            core::load_isolated(require(runtime, "the runtime"), path, std::move(launcher), plugin);
        });
    }

    int process_id(const tn_plugin& plugin) const noexcept override {
        const SharedPtr<Generation> code = plugin.current();
        return code && code->child() ? code->child()->id() : 0;
    }

    tn_error* revive(tn_object& dead, tn_value state, bool starts) const noexcept override {
        return error_of([&] { revive_proxy(Object::from(&dead), state, starts); });
    }

    tn_error* become_child(tn_runtime& runtime,
                           bridge::SharedChannel host) const noexcept override {
        return error_of([&] { runtime.get<Child>().open(std::move(host)); });
    }
};

constinit const Bridge the_bridge;

} // namespace
} // namespace tenon::core

const void* tn_bridge_core(std::uint32_t version) noexcept {
    const tenon::bridge::Core& core = tenon::core::the_bridge;
    return version == tenon::bridge::version ? &core : nullptr;
}
