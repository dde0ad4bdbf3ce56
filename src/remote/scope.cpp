#include "remote/scope.hpp"

namespace tenon::remote {
namespace {

// The parents of a proxy are whatever another process says, which may be a cycle.
constexpr int max_ancestors = 4096;

} // namespace

bool Scope::contains(const Ref<>& object) const {
    if (!is_confined_) return true;
    const Ref<> root = root_.lock();
    Ref<> at = root ? object : nullptr;
    for (int steps = 0; at && at != root && steps < max_ancestors; ++steps) at = at.parent();
    return at && at == root;
}

void Scope::require_inside(const Ref<>& object, std::string_view way) const {
    if (!contains(object)) fail(TN_DENIED, "{:.200} leads out of the objects that are served", way);
}

// The errors of a confined peer repeat only its own words, so they reveal no path outside.
Ref<> Scope::resolve(tn_runtime& runtime, const Ref<>& start, std::string_view path) const {
    tn_object* found = nullptr;
    if (!is_confined_) {
        const std::string text(path);
        if (start) return start.resolve(text);
        if (tn_runtime_resolve(&runtime, ('/' + text).c_str(), nullptr, &found, nullptr) != TN_OK)
            checked(tn_runtime_resolve, &runtime, text.c_str(), nullptr, &found);
        return Ref<>::adopt(found);
    }
    Ref<> at = start && !path.starts_with('/') ? start : root_.lock();
    require_inside(at, path);
    for (std::size_t from = 0, end = 0; from < path.size(); from = end + 1) {
        end = std::min(path.find('/', from), path.size());
        const std::string step(path.substr(from, end - from));
        if (step.empty()) continue;
        if (step == ".." && at == root_.lock()) require_inside(nullptr, path);
        if (tn_object_resolve(at.handle(), step.c_str(), &found, nullptr) != TN_OK)
            fail(TN_NOT_FOUND, "no object is served at {:.200}", path);
        at = Ref<>::adopt(found);
        require_inside(at, path);
    }
    return at;
}

std::string Scope::path_of(const Ref<>& object) const {
    if (!is_confined_) return object.path();
    const Ref<> root = root_.lock();
    if (!root || !contains(object)) return {};
    if (object == root) return "/";
    const std::string above = root.path();
    std::string path = object.path();
    if (above == "/") return path;
    return !above.empty() && path.starts_with(above + '/') ? path.substr(above.size()) : "";
}

Ref<> Scope::parent_of(const Ref<>& object) const {
    Ref<> parent = object.parent();
    return parent && contains(parent) ? parent : nullptr;
}

} // namespace tenon::remote
