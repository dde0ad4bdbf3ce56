#include "tree/elsewhere.hpp"

namespace tenon::core {
namespace {

constinit thread_local const tn_object* answered_object = nullptr;

// `question` is the name under which a child process asks its host for the same as `operation`.
OwnedValue ask_about(tn_object& object, Operation operation, const char* question,
                     std::string_view path) {
    if (!is_proxy(object))
        return Arena::of(object).runtime->get<HostProcess>().ask(
            question, {object_value(&object), text_value(path)});
    const Entry entry(object);
    const bool is_optional = operation != Operation::Resolve;
    if (const bridge::SharedChannel channel = channel_of(object);
        is_optional && (!channel || !channel->is_open()))
        return {};
    return ask(object, operation, path);
}

} // namespace

bool may_ask_elsewhere(const tn_object& object) noexcept {
    if (&object == answered_object || !static_cast<const Object&>(object).is_live()) return false;
    if (is_proxy(object)) return true;
    const Arena& arena = Arena::of(object);
    const HostProcess* const host =
        arena.kind == Arena::Kind::Instances ? &arena.runtime->get<HostProcess>() : nullptr;
    return host && host->channel && host->channel->is_open();
}

std::string path_elsewhere(tn_object& object) {
    const OwnedValue path = ask_about(object, Operation::Path, "path", {});
    return std::string(tn_value_kind(path.get()) == TN_KIND_STRING ? text_of(path.get()) : "");
}

OwnedValue parent_elsewhere(tn_object& object) {
    OwnedValue parent = ask_about(object, Operation::Parent, "parent", {});
    return tn_value_kind(parent.get()) == TN_KIND_OBJECT ? std::move(parent) : OwnedValue();
}

OwnedValue resolve_elsewhere(tn_object& object, std::string_view path) {
    return checked_object(ask_about(object, Operation::Resolve, "resolve", path));
}

OwnedValue checked_object(OwnedValue answer) {
    if (tn_value_kind(answer.get()) != TN_KIND_OBJECT)
        fail(TN_WRONG_TYPE, "the other process has given something that is not an object");
    return answer;
}

AnsweringFor::AnsweringFor(const tn_object* object) noexcept
    : outer_(std::exchange(answered_object, object)) {}

AnsweringFor::~AnsweringFor() { answered_object = outer_; }

} // namespace tenon::core
