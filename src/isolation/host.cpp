#include "isolation/host.hpp"

#include <tenon/tree.h>

#include "convert/arguments.hpp"
#include "dispatch/dispatcher.hpp"
#include "dispatch/post.hpp"
#include "function/error_handler.hpp"
#include "object/create.hpp"
#include "proxy/proxies.hpp"
#include "tree/elsewhere.hpp"
#include "tree/path.hpp"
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

} // namespace

OwnedValue serve_child(Generation& code, const bridge::Request& request) {
    tn_runtime& runtime = *code.runtime();
    if (request.name == "wake") {
        post_job(&runtime.get<Dispatcher>().main_queue()->header(),
                 std::make_unique<DrainChild>(code));
        return {};
    }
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

void restore_proxy(Object& dead, tn_value state) {
    const Entry entry(dead);
    const Class& of = Class::of(live_instance(&dead));
    explain([&] { return "cannot restore the " + of.name; },
            [&] {
                if (!of.is_proxy || !of.type.is_listed)
                    fail(TN_WRONG_TYPE, "it is not an object of an isolated plugin");
                if (channel_of(dead)->is_open()) fail(TN_WRONG_STATE, "it has not died");
                const Entry creating(push_frame(&of, nullptr));
                const OwnedValue made = OwnedValue::adopt(create_object(creating, &state, true));
                redirect(dead, Object::from(made.handle()));
                try {
                    call_api(tn_object_start, &dead);
                } catch (const Failure&) {
                    exchange_targets(dead, Object::from(made.handle()));
                    throw;
                }
            });
}

} // namespace tenon::core
