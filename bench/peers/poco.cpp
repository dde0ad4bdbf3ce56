#include "poco.hpp"

#ifdef POCO_PLUGIN

#include <memory>

#include <Poco/ClassLoader.h>
#include <dlfcn.h>

#include "poco_base.hpp"

namespace bench::poco {

using Loader = Poco::ClassLoader<Base>;

Peer create_name(const std::string& name) {
    const std::shared_ptr<Loader> loader(new Loader, [](Loader* done) {
        done->unloadLibrary(POCO_PLUGIN);
        delete done;
    });
    loader->loadLibrary(POCO_PLUGIN, "Many");
    check(loader->manifestFor(POCO_PLUGIN).size() == 1000);
    return {"POCO", repeat([=] { delete loader->create(*hide(&name)); })};
}

Peer load_cycle() {
    const auto loader = std::make_shared<Loader>();
    const auto cycle = [loader, path = std::string(POCO_PLUGIN)] {
        loader->loadLibrary(path);
        delete loader->create("Small");
        loader->unloadLibrary(path);
    };
    cycle();
    check(!dlopen(POCO_PLUGIN, RTLD_LAZY | RTLD_NOLOAD));
    return {"POCO", repeat(cycle)};
}

} // namespace bench::poco

#else

bench::Peer bench::poco::create_name(const std::string&) { return {"POCO", {}}; }
bench::Peer bench::poco::load_cycle() { return {"POCO", {}}; }

#endif
