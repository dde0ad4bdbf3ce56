#include "plugin/generation.hpp"

#include "base/platform/linker.hpp"
#include "object/code/entry.hpp"
#include "object/code/module.hpp"
#include "object/types/class.hpp"
#include "object/types/runtime.hpp"
#include "plugin/elf_file.hpp"

namespace tenon::core {

Generation::Generation(tn_runtime& runtime, Image image, std::function<void(Generation&)> on_closed)
    : Owner(&runtime), image_(std::move(image)), copy_path_(image_.copy.path()),
      on_closed_(std::move(on_closed)) {}

void Generation::open() {
    // Tells the initialisers which runtime and which generation they belong to.
    const Entry entry(enter(functions(), nullptr));
    library_ = linker::open(copy_path_);
    const auto find_module =
        reinterpret_cast<decltype(&tn_plugin_entry)>(linker::symbol(library_, "tn_plugin_entry"));
    if (!find_module) fail(TN_LINK_FAILED, "it does not export tn_plugin_entry");
    Module& module = Module::from(require(find_module(), "the result of tn_plugin_entry"));
    if (module.owner) fail(TN_LINK_FAILED, "its tn_plugin_entry is that of another plugin");
    module.owner = this;
    entry.check();

    Definitions definitions;
    const tn_export* last = nullptr;
    for (const tn_export* each : module.exports_after(last))
        run_export(*each, *this, image_.file_name, definitions);
    image_.manifest.verify(definitions);
    image_.manifest.types.clear();
    runtime()->stage(*this, image_.manifest.name, definitions);
}

void Generation::close() noexcept {
    if (library_) linker::close(library_);
    on_closed_(*this);
}

bool Generation::is_mapped() const noexcept { return linker::is_mapped(copy_path_); }

std::string Generation::obstacle_to_unmapping() const {
    return ElfFile(image_.copy, image_.stamp.size).obstacle_to_unmapping();
}

} // namespace tenon::core
