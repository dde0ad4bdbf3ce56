#include "members.hpp"

#include <unordered_map>

#include "errors.hpp"

namespace tenon::python {

// The cache has the latest table of each type. Runtimes come and go with their types, so it forgets
// the tables that nothing uses whenever it has doubled.
std::shared_ptr<const Members> Members::of(Target& target, bool bypasses_cache) {
    static auto& cache = *new std::unordered_map<const tn_type*, std::shared_ptr<const Members>>;
    static std::size_t limit = 0;
    const Target::Use use(target);
    const tn_type* const type = tn_object_type(use.object());
    if (const auto found = cache.find(type);
        found != cache.end() && !bypasses_cache &&
        found->second->revision == tn_object_revision(use.object()))
        return found->second;

    const auto made = std::make_shared<Members>();
    std::unique_ptr<const tn_member_info* const, void (*)(const void*)> list(nullptr, tn_list_free);
    call_tenon([&](tn_error** error) {
        do { // A reload may come between the two questions.
            made->revision = tn_object_revision(use.object());
            const tn_member_info* const* listed = nullptr;
            if (tn_object_members(use.object(), &listed, error) != TN_OK) return;
            list.reset(listed);
        } while (made->revision != tn_object_revision(use.object()));
    });
    for (const tn_member_info* const* each = list.get(); *each; ++each)
        if (*(*each)->origin) made->add(**each);
    for (const Member& each : made->all_) made->by_address_[slot_of(each.attribute.get())] = &each;

    if (cache.size() >= limit) {
        std::erase_if(cache, [](const auto& entry) { return entry.second.use_count() == 1; });
        limit = 2 * cache.size() + 64;
    }
    return cache[type] = made;
}

// Members come sorted by kind. So if names clash, a method wins over a property, and that over a
// signal.
void Members::add(const tn_member_info& info) {
    PyObject* attribute = call_hook("attribute_name", make_string(info.name)).detach();
    PyUnicode_InternInPlace(&attribute);
    Member added{
        info.kind,   info.access, tn_quark_intern(info.name), &Shape::parse(info.signature),
        all_.size(), info.origin, info.description,           Ref::adopt(attribute)};
    if (const Member* const namesake = find_by_text(attribute)) {
        if (info.kind == TN_MEMBER_METHOD && namesake->shape != added.shape)
            all_[namesake->index].shape = nullptr;
        return;
    }
    check(PyDict_SetItem(indices_.get(), attribute, make_int(added.index).get()));
    all_.push_back(std::move(added));
}

const Member* Members::find_by_text(PyObject* attribute) const {
    if (PyObject* const index = PyDict_GetItemWithError(indices_.get(), attribute))
        return &all_[PyLong_AsSize_t(index)];
    if (PyErr_Occurred()) throw PythonError();
    return nullptr;
}

} // namespace tenon::python
