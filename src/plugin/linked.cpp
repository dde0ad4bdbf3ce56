#include "plugin/linked.hpp"

#include <map>

#include "base/platform/linker.hpp"

namespace tenon::core {
namespace {

struct LinkedModules {
    std::vector<const Module*> in_order TENON_GUARDED_BY(modules_mutex);
    std::map<const Module*, std::vector<std::string_view>> notes TENON_GUARDED_BY(modules_mutex);
};

constinit std::atomic<std::size_t> linked_count = 0;

} // namespace

std::vector<const Module*> linked_modules() {
    const Lock lock(modules_mutex);
    return immortal<LinkedModules>().in_order;
}

std::size_t count_linked_modules() noexcept { return linked_count; }

std::vector<std::string_view> manifest_notes_of(const Module& linked) {
    const Lock lock(modules_mutex);
    return immortal<LinkedModules>().notes.at(&linked);
}

} // namespace tenon::core

// A linked-in plugin's static initialisers call this to hand over its manifest's records, and have
// nobody to report a failure to. If records are lost for want of memory, the plugin is refused when
// it is loaded, because its code and its manifest disagree.
void tn_module_describe(tn_module* module, const char* records, size_t size) noexcept {
    using namespace tenon::core;
    guard(nullptr, [&] {
        const Module* const described = &Module::from(require(module, "the module"));
        linker::keep_mapped(records);
        const Lock lock(modules_mutex);
        LinkedModules& linked = immortal<LinkedModules>();
        if (!linked.notes.contains(described)) linked.in_order.push_back(described);
        linked.notes[described].emplace_back(&require(records, "the records"), size);
        linked_count = linked.in_order.size();
    });
}
