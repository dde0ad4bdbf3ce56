#include "call/helper_table.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/descriptor.hpp"
#include "base/suggest.hpp"
#include "type/discovery.hpp"

namespace tenon::core {
namespace {

tn_fn helpers_code(const tn_helper_desc& desc) { return &require(desc.call, "its code"); }

} // namespace

HelperVersion::HelperVersion(const tn_helper_desc& desc, Owner& of)
    : name(desc.name), function(Prototype::of_helper(require_name(desc.signature, "its signature")),
                                helpers_code(desc), nullptr),
      signature(function.prototype().types_text()),
      known_by(desc.function ? desc.function : desc.call), owner(of) {}

HelperTable::Pinned::Pinned(std::shared_ptr<const HelperVersion> pinned,
                            const std::string& plugin_name, const std::atomic<std::size_t>& count)
    : tn_helper_code{sizeof(tn_helper_code),      pinned->name.c_str(),
                     plugin_name.c_str(),         pinned->signature.c_str(),
                     &pinned->function.scalars(), pinned->function.prototype().flags,
                     pinned->function.address(),  &pinned->owner},
      version(std::move(pinned)), pin(version->owner, TN_HOLDER_HELPER, version->name),
      generations(count), generations_seen(count) {}

std::shared_ptr<const HelperVersion> HelperTable::Slot::present() const {
    for (const Entry& each : entries)
        if (!each.was_published && each.version->owner.is_running_on_this_thread())
            return each.version;
    return current;
}

HelperTable::Slot& HelperTable::slot_for(std::string_view plugin, const std::string& name) {
    PluginHelpers& among = by_plugin_[std::string(plugin)];
    if (among.slots.empty()) among.plugin = plugin;
    Slot& slot = among.slots[name];
    if (slot.among) return slot;
    slot.name = name;
    by_name_.emplace(slot.name, &slot);
    slot.among = &among;
    return slot;
}

void HelperTable::add(Owner& owner, const tn_helper_desc& desc) {
    const std::string name = require_name(desc.name, "a helper's name");
    const auto version =
        explain([&] { return fmt::format("the helper {:.200}", name); },
                [&] { return std::make_shared<const HelperVersion>(desc, owner); });
    std::list<Slot::Entry> added = {{version, owner.is_host()}};
    const Lock lock(mutex_);
    if (is_closed_ && owner.is_host()) fail_runtime_closed();
    Slot& slot = slot_for(owner.plugin(), name);
    for (const Slot::Entry& each : slot.entries)
        if (&each.version->owner == &owner)
            fail(TN_ALREADY_EXISTS, "the helper {} is exported twice", name);
    by_function_.emplace(version->known_by, Found{&slot, version});
    slot.entries.splice(slot.entries.end(), added);
    if (owner.is_host()) slot.current = version;
}

HelperSignatures HelperTable::signatures_of(const Owner& owner) {
    HelperSignatures signatures;
    const Lock lock(mutex_);
    if (const auto among = by_plugin_.find(owner.plugin()); among != by_plugin_.end())
        for (const auto& [name, slot] : among->second.slots)
            for (const Slot::Entry& each : slot.entries)
                if (&each.version->owner == &owner)
                    signatures.emplace(name, each.version->function.prototype().text());
    return signatures;
}

bool HelperTable::provides(const Owner& owner, const Slot& slot, std::string_view signature) {
    const Lock lock(mutex_);
    return std::ranges::any_of(slot.entries, [&](const Slot::Entry& each) {
        return &each.version->owner == &owner && each.version->signature == signature;
    });
}

void HelperTable::publish(std::string_view plugin, const Owner* incoming) noexcept {
    const Lock lock(mutex_);
    const auto found = by_plugin_.find(plugin);
    if (found == by_plugin_.end()) return;
    PluginHelpers& among = found->second;
    among.is_loaded = incoming != nullptr;
    if (incoming) ++among.generations;
    for (auto& [name, slot] : among.slots) {
        slot.current = nullptr;
        for (Slot::Entry& each : slot.entries) {
            if (&each.version->owner != incoming) continue;
            each.was_published = true;
            slot.current = each.version;
        }
    }
}

void HelperTable::offer(const std::string& plugin, const HelperSignatures& helpers) {
    const Lock lock(mutex_);
    for (const auto& [name, signature] : helpers) slot_for(plugin, name);
    if (const auto among = by_plugin_.find(plugin); among != by_plugin_.end())
        for (auto& [name, slot] : among->second.slots)
            slot.is_in_catalogue = helpers.contains(name);
}

void HelperTable::forget(const Owner& owner) noexcept {
    const Lock lock(mutex_);
    forget_if(owner.plugin(), [&](const HelperVersion& each) { return &each.owner == &owner; });
}

void HelperTable::close() noexcept {
    const Lock lock(mutex_);
    is_closed_ = true;
    forget_if({}, [](const HelperVersion&) { return true; });
}

template <class Match> void HelperTable::forget_if(std::string_view plugin, Match match) noexcept {
    const auto among = by_plugin_.find(plugin);
    if (among == by_plugin_.end()) return;
    for (auto& [name, slot] : among->second.slots)
        slot.entries.remove_if([&, &current = slot.current](const Slot::Entry& each) {
            mutex_.assume_held();
            if (!match(*each.version)) return false;
            auto known = by_function_.lower_bound(each.version->known_by);
            while (known->second.version != each.version) ++known;
            by_function_.erase(known);
            if (current == each.version) current = nullptr;
            return true;
        });
}

// Returns the loaded helpers called `name` or, if there are none, those that a plugin in the
// catalogue would provide once loaded. If `plugin` is given, only its helpers count.
std::vector<const HelperTable::Slot*> HelperTable::visible(std::string_view name,
                                                           std::optional<std::string_view> plugin) {
    std::vector<const Slot*> loaded;
    std::vector<const Slot*> offered;
    for (auto [each, end] = by_name_.equal_range(name); each != end; ++each) {
        const Slot* const slot = each->second;
        if (plugin.value_or(slot->among->plugin) != slot->among->plugin) continue;
        if (slot->present()) loaded.push_back(slot);
        if (slot->is_offered() && !is_closed_) offered.push_back(slot);
    }
    return loaded.empty() ? offered : loaded;
}

void HelperTable::not_found(std::string_view name, std::optional<std::string_view> plugin) const {
    if (is_closed_) fail(TN_WRONG_STATE, "cannot find the helper {}: the runtime is closed", name);
    std::vector<std::string_view> known;
    for (const auto& [other, slot] : by_name_) {
        const std::string& source = slot->among->plugin;
        if (plugin.value_or(source) != source) continue;
        if (other == name && !source.empty())
            fail(TN_NOT_FOUND, "{} was a helper of plugin {}, but is not loaded now", name, source);
        if (slot->current || slot->is_offered()) known.push_back(other);
    }
    std::ranges::sort(known);
    if (plugin)
        fail(TN_NOT_FOUND, "plugin {} has no helper {}{}", *plugin, name, suggest(name, known));
    fail(TN_NOT_FOUND, "there is no helper {}{}", name, suggest(name, known));
}

HelperTable::Found HelperTable::find(std::string_view name,
                                     std::optional<std::string_view> plugin) {
    {
        const Lock lock(mutex_);
        const std::vector<const Slot*> slots = visible(name, plugin);
        if (slots.size() == 1 && slots.front()->current) return {slots.front(), nullptr};
    }
    runtime.get<Discovery>().find_more();
    const Lock lock(mutex_);
    const std::vector<const Slot*> slots = visible(name, plugin);
    if (slots.empty()) not_found(name, plugin);
    if (slots.size() == 1) return {slots.front(), nullptr};

    std::vector<std::string> sources;
    sources.reserve(slots.size());
    for (const Slot* each : slots)
        sources.push_back(each->among->plugin.empty() ? "the host"
                                                      : "plugin " + each->among->plugin);
    std::ranges::sort(sources);
    fail(TN_AMBIGUOUS, "{} is a helper of {}; ask the plugin that you mean for it", name,
         fmt::to_string(fmt::join(sources, " and of ")));
}

bool HelperTable::knows(tn_fn function) {
    const Lock lock(mutex_);
    return by_function_.contains(function);
}

// Finds the helper whose code is `function`. A plugin that is linked into the program has the same
// addresses each time that it is loaded, so several loads may match. This returns the newest.
HelperTable::Found HelperTable::find(tn_fn function) {
    if (!knows(function)) runtime.get<Discovery>().find_more();
    const Lock lock(mutex_);
    const auto [first, end] = by_function_.equal_range(function);
    if (first == end)
        fail(TN_NOT_FOUND,
             "that function is not exported as a helper of this runtime; add "
             "TENON_EXPORT(tenon::helper<&function>(\"a.name\")), which a callback needs too");
    const Found& newest = std::prev(end)->second;
    for (auto each = first; each != end; ++each)
        if (each->second.slot != newest.slot)
            fail(TN_AMBIGUOUS, "that function is both the helper {} and {}; ask for it by name",
                 each->second.slot->name, newest.slot->name);
    return newest;
}

bool HelperTable::must_load(const Slot& slot) {
    const Lock lock(mutex_);
    return !slot.present() && slot.is_offered() && !is_closed_;
}

std::unique_ptr<HelperTable::Pinned> HelperTable::pin(const Found& helper) {
    const Slot& slot = *helper.slot;
    const std::string& plugin = slot.among->plugin;
    if (!helper.version && must_load(slot)) runtime.get<Discovery>().load(plugin, slot.name);
    const Lock lock(mutex_);
    const std::shared_ptr<const HelperVersion> version =
        helper.version ? helper.version : slot.present();
    if (std::ranges::count(slot.entries, version, &Slot::Entry::version) > 0)
        return std::make_unique<Pinned>(version, plugin, slot.among->generations);
    if (helper.version && !is_closed_)
        fail(TN_NOT_FOUND, "that code of the helper {} has been unmapped", slot.name);
    not_found(slot.name, plugin);
}

std::unique_ptr<HelperTable::Pinned> HelperTable::pin_if_loaded(const Slot& slot,
                                                                bool& is_dropped) {
    const Lock lock(mutex_);
    const std::shared_ptr<const HelperVersion> version = slot.present();
    is_dropped = !version && slot.among->is_loaded;
    return version ? std::make_unique<Pinned>(version, slot.among->plugin, slot.among->generations)
                   : nullptr;
}

} // namespace tenon::core
