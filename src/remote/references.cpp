#include "remote/references.hpp"

#include <algorithm>

#include <tenon/dispatch.h>

namespace tenon::remote {

using Kind = wire::Reference::Kind;

void ReferenceTable::require_room(std::size_t count) const {
    if (count > 0 && exports_.size() + imports_.size() + count > limit_)
        fail(TN_LIMIT, "a connection carries {} open references at most", limit_);
}

wire::Target::Client ReferenceTable::send(tn_value handle, const WeakHandle& identity) {
    kj::Own<capnp::ClientHook> hook;
    if (const auto known = hooks_.find(identity.get()); known != hooks_.end()) {
        hook = known->second->addRef();
    } else {
        auto made = std::make_shared<Export>(handle, identity);
        hook = make_target_(made);
        hooks_.emplace(identity.get(), hook.get());
        exports_.emplace(hook.get(), std::move(made));
    }
    exports_.at(hook.get())->count_sending(*handle.as.object);
    return wire::Target::Client(kj::mv(hook));
}

std::shared_ptr<Export> ReferenceTable::export_behind(const capnp::ClientHook& capability) const {
    const auto found = exports_.find(&capability);
    return found == exports_.end() ? nullptr : found->second;
}

// Cap'n Proto gives the same hook for a capability for as long as that is held.
std::shared_ptr<Import> ReferenceTable::import_for(kj::Own<capnp::ClientHook> capability, Kind kind,
                                                   const std::shared_ptr<Importer>& importer) {
    if (!imports_.contains(capability.get())) require_room(1);
    std::weak_ptr<Import>& entry = imports_[capability.get()];
    std::shared_ptr<Import> found = entry.lock();
    if (!found) entry = found = std::make_shared<Import>(importer, kj::mv(capability), kind);
    return found;
}

bool ReferenceTable::forget(const Export& released) {
    const auto entry = hooks_.extract(released.identity.get());
    return entry && exports_.erase(entry.mapped()) > 0;
}

void ReferenceTable::forget_import(const capnp::ClientHook& capability) {
    const auto found = imports_.find(&capability);
    if (found != imports_.end() && found->second.expired()) imports_.erase(found);
}

std::vector<std::shared_ptr<Export>> ReferenceTable::exports() const {
    std::vector<std::shared_ptr<Export>> all;
    all.reserve(exports_.size());
    for (const auto& [hook, each] : exports_) all.push_back(each);
    return all;
}

std::vector<std::shared_ptr<Import>> ReferenceTable::imports() const {
    std::vector<std::shared_ptr<Import>> all;
    for (const auto& [hook, each] : imports_)
        if (std::shared_ptr<Import> alive = each.lock()) all.push_back(std::move(alive));
    return all;
}

OutgoingPayload::OutgoingPayload(bridge::Values values, std::size_t max_bytes,
                                 const Importer& connection)
    : encoder(values, max_bytes) {
    std::map<const tn_gate*, std::uint32_t> described;
    for (const tn_value each : encoder.handles()) {
        tn_object& object = *each.as.object;
        if (std::shared_ptr<Import> import = Import::of(object);
            import && import->importer.get() == &connection) {
            references_.push_back({std::move(import)});
            continue;
        }
        const Kind kind = tn_value_kind(each) == TN_KIND_FUNCTION                ? Kind::FUNCTION
                          : tn_dispatch_type_code(&object) == TN_DISPATCH_FUTURE ? Kind::FUTURE
                                                                                 : Kind::OBJECT;
        auto index = static_cast<std::uint32_t>(descriptions_.size());
        // Objects share a description if they have the same version of the same type.
        if (kind == Kind::OBJECT)
            index = described.try_emplace(__atomic_load_n(&object.gate, __ATOMIC_ACQUIRE), index)
                        .first->second;
        if (kind != Kind::FUTURE && index == descriptions_.size()) {
            tn_value text = tn_value_none();
            throw_if(libtenon().describe(object, text));
            descriptions_.push_back(Value::adopt(text));
            encoder.add_bytes(tn_value_size(text) + 16);
        }
        references_.push_back({nullptr, weak_handle(object), kind, index});
    }
}

bool OutgoingPayload::returns_references() const noexcept {
    return std::ranges::any_of(references_, [](const Reference& each) { return !!each.returned; });
}

void OutgoingPayload::write(wire::Payload::Builder payload, ReferenceTable& table) const {
    table.require_room(
        static_cast<std::size_t>(std::ranges::count_if(references_, [&](const Reference& each) {
            return !each.returned && !table.is_exported(each.identity);
        })));
    encoder.write(payload);
    if (references_.empty()) return;
    auto descriptions = payload.initDescriptions(static_cast<unsigned>(descriptions_.size()));
    for (unsigned i = 0; i < descriptions.size(); ++i) {
        const std::string_view text = text_of(descriptions_[i].handle());
        descriptions.set(i, kj::arrayPtr(text.data(), text.size()).asBytes());
    }
    auto references = payload.initReferences(static_cast<unsigned>(references_.size()));
    for (unsigned i = 0; i < references.size(); ++i) {
        const Reference& each = references_[i];
        references[i].setKind(each.kind);
        references[i].setDescription(each.description);
        references[i].setTarget(each.returned ? each.returned->target()
                                              : table.send(encoder.handles()[i], each.identity));
    }
}

void IncomingPayload::take_capabilities(wire::Payload::Reader payload, ReferenceTable& table,
                                        const std::shared_ptr<Importer>& importer) noexcept {
    reader = payload;
    const auto take_all = [&] {
        const auto all = payload.getReferences();
        table.require_room(all.size() > table.limit() ? all.size() : 0);
        references_.reserve(all.size());
        for (const wire::Reference::Reader each : all) {
            if (!each.hasTarget() || each.getKind() > Kind::FUTURE)
                fail_malformed("a reference has no target, or is of no known kind");
            kj::Own<capnp::ClientHook> hook = capnp::ClientHook::from(each.getTarget());
            Reference& added = references_.emplace_back();
            added.description = each.getDescription();
            if (const std::shared_ptr<Export> own = table.export_behind(*hook))
                added.own = owning(own->kind, tn_weak_lock(own->identity.get()));
            else
                added.import = table.import_for(kj::mv(hook), each.getKind(), importer);
        }
    };
    if (tn_error* const error = error_of([&] { reading(take_all); })) error_ = Error::adopt(error);
}

std::vector<Value> IncomingPayload::objects(KeptTexts& texts, bool functions_keep_process) {
    std::vector<Reference> references = std::move(references_);
    if (error_) throw Error(*error_);
    std::vector<Value> all;
    if (references.empty()) return all;
    std::vector<std::string_view> descriptions;
    reading([&] {
        for (const capnp::Data::Reader each : reader.getDescriptions())
            descriptions.emplace_back(each.asChars().begin(), each.size());
    });
    for (Reference& each : references) {
        if (!each.import && each.own.kind() == TN_KIND_NONE)
            fail(TN_NOT_FOUND, "an object in the message has been destroyed");
        if (!each.import) {
            all.push_back(std::move(each.own));
            continue;
        }
        const Kind kind = each.import->kind;
        if (kind != Kind::FUTURE && each.description >= descriptions.size())
            fail_malformed("a description is missing");
        const std::string_view text = kind == Kind::FUTURE ? "" : descriptions[each.description];
        if (kind == Kind::OBJECT) texts.admit(text, 4096);
        all.push_back(each.import->arrive(text, kind == Kind::FUNCTION ? texts.parse(text) : 0,
                                          functions_keep_process));
    }
    return all;
}

} // namespace tenon::remote
