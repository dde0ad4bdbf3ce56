#include "isolation/host.hpp"

#include <tenon/property.h>
#include <tenon/tree.h>

#include "convert/arguments.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/post.hpp"
#include "function/error_handler.hpp"
#include "object/create.hpp"
#include "proxy/proxies.hpp"
#include "tree/elsewhere.hpp"
#include "tree/path.hpp"
#include "tree/tree.hpp"
#include "type/current_class.hpp"

namespace tenon::core {
namespace {

// A task of the host's main queue, which has a child process drain its own.
class DrainChild final : public Job {
public:
    explicit DrainChild(Generation& code) noexcept : code_(&code) {}

    void run() noexcept override {
        std::optional<Pin> pin;
        if (guard(nullptr, [&] { pin.emplace(*code_, TN_HOLDER_TASK, "task"); }) != TN_OK) return;
        run_unattended(
            code_->runtime(), [&] { return fmt::format("the main queue of {}", code_->plugin()); },
            [&] {
                const Entry entry(enter(code_->functions(), nullptr));
                if (const bridge::SharedChannel child = code_->child()->channel())
                    ask(*child, {Operation::Isolation, "drain", {}, {}, {}, true});
            });
    }

private:
    const SharedPtr<Generation> code_;
};

OwnedValue answer_about_tree(std::string_view question, tn_object& object,
                             const std::string& path) {
    const AnsweringFor answering(&object);
    if (question == "parent") return OwnedValue::adopt(tn_object_parent(&object));
    if (question == "path") {
        tn_value text = tn_value_none();
        call_api(tn_object_path, &object, &text);
        return OwnedValue(text);
    }
    tn_object* found = nullptr;
    call_api(tn_object_resolve, &object, path.c_str(), &found);
    return OwnedValue::adopt(found);
}

// Serves a request that a child process has made with ask_other().
OwnedValue serve_tree_in_host(const bridge::Request& request) {
    const Arguments given(Shape::parse("void(ref,str,any)"), request.arguments.data(),
                          request.arguments.size(), nullptr);
    Object& object = live_instance(given.data()[0].as.object);
    const std::string name(text_of(given.data()[1]));
    const tn_value value = given.data()[2];
    const bool is_object = tn_value_kind(value) == TN_KIND_OBJECT;
    tn_value result = tn_value_none();
    if (request.name == "tree.node") return describe_node(object);
    if (request.name == "tree.unparent")
        tn_object_unparent(&object);
    else if (request.name == "tree.remove")
        call_api(tn_object_remove, &object, name.c_str());
    else if (request.name == "tree.add" && is_object)
        call_api(tn_object_add_child, &object, name.c_str(), value.as.object, &result);
    else if (request.name == "tree.attach" && is_object)
        attach_child(object, name, live_instance(value.as.object));
    else if (request.name == "tree.get")
        call_api(tn_object_get, &object, name.c_str(), &result);
    else if (request.name == "tree.set")
        call_api(tn_object_set, &object, name.c_str(), value);
    else if (request.name == "tree.set_text" && tn_value_kind(value) == TN_KIND_STRING)
        call_api(tn_object_set_text, &object, name.c_str(), std::string(text_of(value)).c_str());
    else
        fail(TN_INVALID_ARGUMENT, "a host cannot {:.60}", request.name);
    return OwnedValue(result);
}

// Returns the object's parent in this process and its name there, or none.
std::pair<OwnedValue, std::string> place_here(Object& object) {
    std::pair<OwnedValue, std::string> place;
    const Node& node = attachment<Node>(object);
    const Lock lock(tree_mutex);
    if (node.parent) place = {strong_reference(node.parent->table), std::string(node.name)};
    return place;
}

// A restored object's post-init hooks have run before it takes the dead object's place. This fails
// if they have given it a parent or a member that the dead object still has in the host.
void check_places_agree(Object& dead, Object& made) {
    const OtherNode there = other_node(made);
    const std::vector<AddedMember> here = added_members(attachment<Node>(made));
    for (const AddedMember& each : added_members(attachment<Node>(dead)))
        if (there.has(each.name) || std::ranges::count(here, each.name, &AddedMember::name) > 0)
            fail(TN_ALREADY_EXISTS, "its new object has added {} again; remove the old one first",
                 each.name);
    if (place_here(dead).first.handle() && (!there.name.empty() || place_here(made).first.handle()))
        fail(TN_WRONG_STATE, "its new object has taken a parent; unparent the dead one first");
}

// Gives `restored` the parent and the children that the host keeps for `made`.
void take_edges_over(Object& restored, Object& made) {
    if (const auto [parent, name] = place_here(made); parent.handle()) {
        detach_child(made);
        attach_child(Object::from(parent.handle()), name, restored);
    }
    for (const AddedMember& each : added_members(attachment<Node>(made))) {
        if (each.kind != TN_MEMBER_CHILD) continue;
        tn_object* found = nullptr;
        call_api(tn_object_resolve, &made, each.name.c_str(), &found);
        const OwnedValue child = OwnedValue::adopt(found);
        detach_child(Object::from(found));
        attach_child(restored, each.name, Object::from(found));
    }
}

} // namespace

OwnedValue serve_child(Generation& code, const bridge::Request& request) {
    tn_runtime& runtime = *code.runtime();
    if (request.name == "wake") {
        post_job(&runtime.get<Dispatcher>().main_queue()->header(),
                 std::make_unique<DrainChild>(code));
        return {};
    }
    if (request.name.starts_with("tree.")) return serve_tree_in_host(request);
    const bool is_report = request.name == "report";
    const bool is_search = request.name == "find";
    const Arguments given(Shape::parse(is_report   ? "void(u32,str)"
                                       : is_search ? "void(str,str)"
                                                   : "void(ref,str)"),
                          request.arguments.data(), request.arguments.size(), nullptr);
    const tn_value first = given.data()[0];
    const std::string text(text_of(given.data()[1]));
    if (is_search) return resolve(runtime, text, text_of(first));
    if (!is_report) return answer_about_tree(request.name, live_instance(first.as.object), text);
    const auto status = static_cast<tn_status>(first.as.u & TN_STATUS_MAX);
    report_unhandled(&runtime, fmt::format("plugin {}", code.plugin()),
                     Failure(tn_error_new(status, text.c_str())));
    return {};
}

void revive_proxy(Object& dead, tn_value state, bool starts) {
    const Entry entry(dead);
    const Class& of = Class::of(live_instance(&dead));
    explain([&] { return "cannot revive the " + of.name; },
            [&] {
                if (!of.is_proxy || !of.type.is_listed)
                    fail(TN_WRONG_TYPE, "it is not an object of an isolated plugin");
                if (channel_of(dead)->is_open()) fail(TN_WRONG_STATE, "it has not died");
                const Entry creating(push_frame(&of, nullptr));
                const OwnedValue made = OwnedValue::adopt(create_object(creating, &state, true));
                Object& fresh = Object::from(made.handle());
                bool is_redirected = false;
                try {
                    check_places_agree(dead, fresh);
                    redirect(dead, fresh);
                    is_redirected = true;
                    take_edges_over(dead, fresh);
                    if (starts) call_api(tn_object_start, &dead);
                } catch (const Failure&) {
                    if (is_redirected) exchange_targets(dead, fresh);
                    tn_object_unparent(&fresh);
                    throw;
                }
            });
}

} // namespace tenon::core
