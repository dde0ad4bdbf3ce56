#include "call/helper.hpp"

#include "base/descriptor.hpp"
#include "call/callback.hpp"
#include "lifetime/entry.hpp"

using namespace tenon::core;

struct tn_helper final : Counted {
    tn_helper(tn_runtime& of, HelperTable::Found found) : runtime(&of), helper(std::move(found)) {}

    std::unique_ptr<HelperTable::Pinned> pin() const {
        auto pinned = runtime->get<HelperTable>().pin(helper);
        if (!expected.empty() && expected != pinned->signature)
            fail(TN_MISMATCH,
                 "the helper {} is {} in its plugin and {} in the caller; rebuild one of the two",
                 pinned->name, pinned->signature, expected);
        return pinned;
    }

    const SharedPtr<tn_runtime> runtime;
    const HelperTable::Found helper;
    std::string expected; // The signature that the caller needs. It is empty if any will do.
};

namespace {

const HelperTable::Pinned& pinned_of(const tn_helper_code& code) noexcept {
    return static_cast<const HelperTable::Pinned&>(code);
}

tn_frame* enter_helper(const tn_helper_code& code) {
    return enter(pinned_of(code).version->owner.functions(), nullptr);
}

} // namespace

tn_helper* tenon::core::find_helper(tn_runtime& runtime, std::optional<std::string_view> plugin,
                                    const char* name, const char* signature) {
    auto made = SharedPtr<tn_helper>::make(
        runtime, runtime.get<HelperTable>().find(require_name(name, "the helper's name"), plugin));
    if (signature) {
        made->expected = Prototype::of_helper(signature).types_text();
        made->pin();
    }
    return made.detach();
}

tn_status tn_runtime_helper(tn_runtime* runtime, const char* name, const char* signature,
                            tn_helper** helper, tn_error** error) noexcept {
    return guard(error, [&] {
        require(helper, "the helper");
        *helper = find_helper(require(runtime, "the runtime"), std::nullopt, name, signature);
    });
}

tn_status tn_runtime_helper_of(tn_runtime* runtime, tn_fn function, tn_helper** helper,
                               tn_error** error) noexcept {
    return guard(error, [&] {
        require(helper, "the helper");
        HelperTable::Found found = service_of<HelperTable>(runtime).find(function);
        *helper = SharedPtr<tn_helper>::make(*runtime, std::move(found)).detach();
    });
}

tn_helper* tn_helper_retain(tn_helper* helper) noexcept {
    if (helper) helper->retain();
    return helper;
}

void tn_helper_release(tn_helper* helper) noexcept {
    if (helper) helper->release();
}

tn_status tn_helper_call(const tn_helper* helper, const tn_value* arguments, size_t count,
                         tn_value* result, tn_error** error) noexcept {
    return guard(error, [&] {
        for (;;) {
            const auto pinned = require(helper, "the helper").pin();
            const Entry entry(enter_helper(*pinned));
            // If a reload replaced the helper during the wait at the gate, pin the new version.
            if (pinned->is_stale()) continue;
            OwnedValue returned = pinned->version->function.call(pinned->name, arguments, count,
                                                                 helper->runtime.get());
            entry.check();
            if (pinned->flags & TN_HELPER_NO_RETURN)
                fail(TN_FAILED, "the helper {} has returned, and promised not to", pinned->name);
            return hand_over(std::move(returned), result);
        }
    });
}

tn_status tn_helper_callback(const tn_helper* helper, tn_fn* pointer, tn_error** error) noexcept {
    return guard(error, [&] {
        require(pointer, "the pointer");
        const auto pinned = require(helper, "the helper").pin();
        *pointer = callback_for(*helper->runtime, *helper->helper.slot, *pinned->version);
    });
}

tn_status tn_helper_pin(const tn_helper* helper, const tn_helper_code** code,
                        tn_error** error) noexcept {
    return guard(error, [&] {
        require(code, "the code");
        *code = require(helper, "the helper").pin().release();
    });
}

void tn_helper_unpin(const tn_helper_code* code) noexcept {
    if (code) delete &pinned_of(*code);
}

tn_frame* tn_helper_enter(const tn_helper_code* code, tn_error** error) noexcept {
    tn_frame* frame = nullptr;
    guard(error, [&] { frame = enter_helper(require(code, "the code")); });
    if (frame) tn_detail_mark_stack(frame);
    return frame;
}

bool tn_helper_is_stale(const tn_helper_code* code) noexcept {
    return code && pinned_of(*code).is_stale();
}
