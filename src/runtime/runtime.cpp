// Creating a runtime out of its services, and closing them in the right order.
#include "call/helper_table.hpp"
#include "convert/transforms.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/main_queue.hpp"
#include "export/host.hpp"
#include "function/error_handler.hpp"
#include "isolation/child.hpp"
#include "object/kept.hpp"
#include "plugin/catalogue.hpp"
#include "plugin/loader.hpp"
#include "plugin/plugin_table.hpp"
#include "plugin/watched_calls.hpp"
#include "proxy/proxies.hpp"
#include "reload/log.hpp"
#include "reload/watchers.hpp"
#include "runtime/built_in_types.hpp"
#include "tree/root.hpp"
#include "type/registry.hpp"

using namespace tenon::core;

namespace {

SharedPtr<tn_runtime> make_runtime() {
    auto made = SharedPtr<tn_runtime>::make();
    made->add<ErrorHandler>();
    made->add<Registry>();
    made->add<OnDemandLoader>();
    made->add<Transforms>();
    made->add<HelperTable>();
    made->add<MainThread>();
    made->add<Dispatcher>();
    made->add<Root>();
    made->add<KeptObjects>();
    made->add<Host>();
    made->add<PluginTable>();
    made->add<Catalogue>();
    made->add<Watchers>();
    made->add<ProxyTypes>();
    made->add<HostProcess>();
    made->add<Child>();
    made->add<ReloadLog>();
    return made;
}

void open_runtime(const tn_runtime& runtime) {
    Host& host = runtime.get<Host>();
    host.open();
    host.add_types(built_in_definitions());
    runtime.get<Dispatcher>().open();
    host.run_new_exports();
}

} // namespace

tn_status tn_runtime_new(tn_runtime** runtime, tn_error** error) noexcept {
    return guard(error, [&] {
        require(runtime, "the runtime");
        watch_calls_of_program();
        SharedPtr<tn_runtime> made = make_runtime();
        try {
            open_runtime(*made);
        } catch (...) {
            tn_runtime_close(made.get());
            throw;
        }
        *runtime = made.detach();
    });
}

// Closes the runtime's services in order. Closing one may run users' code, which may still use the
// services that are closed after it.
void tn_runtime_close(tn_runtime* runtime) noexcept {
    if (!runtime) return;
    // Release the tree of objects and the host's singletons first, while the plugins that they use
    // are still loaded.
    runtime->get<Child>().close();
    runtime->get<Root>().close();
    runtime->get<KeptObjects>().release_for({});
    runtime->get<PluginTable>().close();
    runtime->get<HelperTable>().close();

    // A plugin's stop hook may have asked for one of the host's singletons, and so created it
    // again.
    runtime->get<KeptObjects>().release_for({});
    runtime->get<ProxyTypes>().close();
    runtime->get<Dispatcher>().close();
    runtime->get<Registry>().close();
    runtime->get<Transforms>().close();
    runtime->get<ErrorHandler>().close();
    runtime->get<Host>().close();
}
