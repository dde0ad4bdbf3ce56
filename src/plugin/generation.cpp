#include "plugin/generation.hpp"

#include <cstring>

#include "base/platform/environment.hpp"
#include "call/helper_table.hpp"
#include "convert/boxed.hpp"
#include "function/error_handler.hpp"
#include "plugin/file_protection.hpp"
#include "plugin/initialisers.hpp"
#include "plugin/one_per_process.hpp"
#include "plugin/standard_streams.hpp"
#include "proxy/description.hpp"
#include "proxy/proxies.hpp"
#include "type/unpublished.hpp"
#include "type/view.hpp"

namespace tenon::core {
namespace {

// Returns why the library must never be unmapped, or an empty string if it may be. Leak checkers
// and valgrind need TENON_KEEP_MAPPED: they look up symbols at exit, when a library may have gone.
std::string reason_to_keep(const Image& image, const SharedVariables& shared) {
    static const bool keeps_everything = environment("TENON_KEEP_MAPPED") == "1";
    if (keeps_everything) return "TENON_KEEP_MAPPED is set";
    if (image.manifest.stays_mapped) return "it says TENON_STAYS_MAPPED";
    if (image.must_stay_mapped) return "the host has asked to keep it mapped";
    std::optional<Obstacle> reason = image.linkage.reason_to_keep(image.manifest.cleans_up);
    if (!reason && !image.manifest.cleans_up) reason = shared.reason_to_keep;
    return reason ? reason->with_remedy() : "";
}

// The generations of a plugin that is linked into the program share its statics, so only the last
// to close runs the shutdown hook. `counts` has the number of those generations for each plugin.
// Use it only while holding a Turn at `turnstile`.
struct LinkedUsers {
    Turnstile turnstile;
    std::map<const Module*, std::size_t> counts;
};

} // namespace

Generation::Generation(tn_runtime& runtime, Image image, Dependencies dependencies,
                       std::function<void(Generation&)> on_closed)
    : Owner(&runtime), image_(std::move(image)), dependencies_(std::move(dependencies)),
      on_closed_(std::move(on_closed)) {}

void Generation::open() {
    // This frame tells the static initialisers which runtime and generation they belong to.
    const Entry entry(enter(functions(), nullptr));
    if (image_.isolation) {
        child_ = std::make_unique<ChildProcess>(*this, image_);
        const std::string& name = image_.manifest.name;
        add_proxy_classes(*this, read_description(child_->start(), name, name));
        return;
    }
    std::optional<FileProtection> files;
    if (image_.replaces_code) files.emplace(entry.frame(), *this);
    const Module& module = image_.origin.linked ? *image_.origin.linked : link();
    if (files && !files->spared().empty())
        fail(TN_MISMATCH, "a static initialiser would {}; append to the file instead",
             files->harm());
    files.reset();
    entry.check();

    Definitions definitions;
    const tn_export* last = nullptr;
    for (const tn_export* each : exports_after(module, last)) {
        tn_registrar registrar{*this, image_.label, definitions, &hooks_};
        registrar.statics = &statics_;
        run_export(*each, registrar);
    }
    image_.manifest.verify(definitions, runtime()->get<HelperTable>().signatures_of(*this));
    image_.manifest.types.clear();
    add_classes(*this, definitions);
}

void Generation::open_library() {
    const Linkage& linkage = image_.linkage;
    const std::string& original = image_.origin.path;
    const NeededLibraries needed(linkage, original);
    check_loadable(plugin(), linkage, needed);
    const SharedVariables shared(plugin(), linkage, needed, !image_.sole_right);
    std::string why_kept = reason_to_keep(image_, shared);
    PrivateCopy& copy = image_.sole_right ? copy_.emplace(original)
                                          : copy_.emplace(original, std::move(image_.bytes),
                                                          linkage, shared.to_weaken);
    Initialisers initialisers(!is_for_first_abi());
    try {
        library_ = linker::open(copy.path());
    } catch (const Failure& failure) {
        if (!linkage.has_static_tls || !std::strstr(failure.what(), "static TLS")) throw;
        fail(TN_LINK_FAILED, "{}; {}", failure.what(),
             linkage.hazards(true, true).back().with_remedy());
    }
    if (linker::path_of(library_) != copy.path()) {
        // dlopen has returned a library that was open already, and now knows it by this path too.
        copy.abandon_path();
        library_.reset();
        fail(TN_LINK_FAILED, "the program has that file open as a library; load a copy of it");
    }
    initialisers.run(MappedLibrary(library_));
    why_kept_ = std::move(why_kept);
    shared.note_opened();
    needed.keep(image_.manifest.cleans_up);
    initialisers.check();
}

const Module& Generation::link() {
    open_library();
    const linker::Extent code = MappedLibrary(library_).extent();
    name_user_of_views(code, image_.label);
    extent_ = code;
    const auto find_module =
        reinterpret_cast<decltype(&tn_plugin_entry)>(linker::symbol(library_, "tn_plugin_entry"));
    if (!find_module) fail(TN_LINK_FAILED, "it does not export tn_plugin_entry");
    Module& module = Module::from(require(find_module(), "the result of tn_plugin_entry"));
    if (module.owner) fail(TN_LINK_FAILED, "its tn_plugin_entry is that of another plugin");
    module.owner = this;
    return module;
}

std::optional<std::string> Generation::original_bytes() const {
    if (child_) return child_->bytes();
    if (image_.sole_right) return image_.read_in_place();
    return copy_ ? copy_->original_bytes() : std::nullopt;
}

void Generation::initialise() {
    if (const Module* const linked = image_.origin.linked) {
        const Turn turn(immortal<LinkedUsers>().turnstile);
        if (!turn)
            fail(TN_WRONG_STATE, "a plugin that is linked into the program is shutting down");
        ++immortal<LinkedUsers>().counts[linked];
        shares_statics_ = true;
    }
    if (const PluginHook init = hooks_[TN_HOOK_INIT]) {
        const ClassesByType own = classes_by_type(*this);
        const UnpublishedScope unpublished(own);
        const Entry entry(enter(functions(), nullptr));
        init();
        try {
            entry.check();
        } catch (const Failure& failure) {
            fail(TN_INIT_FAILED, "its init hook failed: {}", failure.what());
        }
    }
    needs_stop_ = true;
    needs_shutdown_ = true;
    if (library_) guard(nullptr, [&] { first_statics_.emplace(MappedLibrary(library_)); });
}

std::vector<std::string> Generation::changed_unlisted_statics() const {
    std::optional<std::string> bytes = first_statics_ ? original_bytes() : std::nullopt;
    return bytes ? first_statics_->changed_since(ElfFile(*bytes), statics_)
                 : std::vector<std::string>();
}

void Generation::run_hook(tn_hook which, const tn_gate& gate) noexcept {
    if (!hooks_[which]) return;
    run_unattended(
        runtime(),
        [&] {
            return fmt::format("the {} hook of {}", which == TN_HOOK_STOP ? "stop" : "shutdown",
                               image_.manifest.name);
        },
        [&] {
            const Entry entry(enter(gate, nullptr));
            hooks_[which]();
            entry.check();
        });
}

void Generation::stop() noexcept {
    if (!std::exchange(needs_stop_, false)) return;
    child_ ? child_->unload() : run_hook(TN_HOOK_STOP, functions());
}

void Generation::shut_down() noexcept {
    const bool was_set_up = needs_shutdown_.exchange(false);
    guard(nullptr, [&] {
        std::optional<Turn> turn;
        if (std::exchange(shares_statics_, false)) {
            turn.emplace(immortal<LinkedUsers>().turnstile);
            if (--immortal<LinkedUsers>().counts.at(image_.origin.linked) > 0) return;
        }
        // The generation's own gates may have been destroyed, so the hook runs inside a gate of the
        // host.
        if (was_set_up) run_hook(TN_HOOK_SHUTDOWN, Owner::hosts().functions());
    });
}

void Generation::close() noexcept {
    runtime()->get<HelperTable>().forget(*this);
    if (extent_.end != 0) forget_user_of_views(extent_);
    if (extent_.end != 0) forget_user_of_boxes(extent_);
    on_closed_(*this);
}

void Generation::close_library() noexcept {
    if (is_library_closed_.exchange(true)) return;
    if (child_) child_->end();
    first_statics_.reset();
    for (const auto& list : std::exchange(statics_, {}))
        for (const DataMember& each : list->data_members)
            if (each.is_tn_value())
                tn_value_clear(reinterpret_cast<tn_value*>(each.offset)); // NOLINT(*-int-to-ptr)
    if (library_ && standard_streams_lead_into(extent_)) std::ignore = library_.release();
    if (!is_kept()) library_.reset();
    if (copy_) copy_->close_file();
    dependencies_.clear();
}

bool Generation::is_mapped() const noexcept {
    return is_kept() || (copy_ && linker::is_mapped(copy_->path()));
}

std::string Generation::obstacle_to_unmapping() const {
    if (is_kept()) return why_kept_;
    const std::vector<Obstacle> hazards = image_.linkage.hazards(true, false);
    return image_.linkage.has_thread_destructors
               ? hazards.front().with_remedy()
               : "another library, or a handle from dlopen, still refers to it";
}

} // namespace tenon::core

// A plugin's static initialisers run before its module has an owner, in a frame of that owner.
const char* tn_module_path(tn_module* module) noexcept {
    using namespace tenon::core;
    if (!module) return "";
    if (const Owner* const owner = Module::from(*module).owner) return owner->path();
    const tn_frame* const frame = innermost_frame();
    return frame ? Owner::of(Arena::of(frame->gate)).path() : "";
}
