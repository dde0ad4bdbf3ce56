#include "base/quark.hpp"

#include <memory>

#include "base/failure.hpp"
#include "base/mutex.hpp"

namespace tenon::core {

constinit Immortal<HashIndex<const Interned>> interned_by_text;

namespace {

// Adding to interned_by_text or interned_by_quark needs this mutex. Reading them needs no lock.
constinit Mutex quarks_mutex;
constinit Immortal<GrowArray<const Interned>> interned_by_quark;
constinit tn_quark last_quark TENON_GUARDED_BY(quarks_mutex) = 0;

} // namespace

tn_quark intern(std::string_view text) {
    if (const tn_quark known = find_quark(text)) return known;
    const Lock lock(quarks_mutex);
    if (const tn_quark known = find_quark(text)) return known;
    auto added = std::make_unique<const Interned>(text, last_quark + 1);
    interned_by_text.value.make_room_for(1);
    interned_by_quark.value.set(added->quark, added.get());
    ++last_quark;
    interned_by_text.value.insert(*added.release());
    return last_quark;
}

const std::string& text_of(tn_quark quark) noexcept {
    const Interned* const found = interned_by_quark.value.get(quark);
    return found ? found->name : immortal<const std::string>();
}

} // namespace tenon::core

using namespace tenon::core;

tn_quark tn_quark_intern(const char* text) noexcept {
    tn_quark quark = 0;
    if (text) guard(nullptr, [&] { quark = intern(text); });
    return quark;
}

tn_quark tn_quark_find(const char* text) noexcept { return text ? find_quark(text) : 0; }

const char* tn_quark_text(tn_quark quark) noexcept {
    const Interned* const found = interned_by_quark.value.get(quark);
    return found ? found->name.c_str() : nullptr;
}
