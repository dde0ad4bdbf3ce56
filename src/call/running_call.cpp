#include "call/running_call.hpp"

namespace tenon::core {

std::string_view name_of_noted_code(Class& of, const void* code) {
    const Layout* const layout = of.peek();
    if (!layout || !code) return {};
    const std::string_view method = of.bindings.method_at(code);
    return method.empty() ? layout->members.name_of_code(code) : method;
}

} // namespace tenon::core

void tn_call_describe(char* text, size_t size) noexcept {
    using namespace tenon::core;
    if (!text || size == 0) return;
    *text = '\0';
    const tn_frame* const frame = search_frames(
        [](const tn_frame& each) { return !Owner::of(Arena::of(each.gate)).is_host(); });
    if (!frame) return;
    guard(nullptr, [&] {
        const Arena& arena = Arena::of(frame->gate);
        const Owner& owner = Owner::of(arena);
        Class* const of = Class::find(frame->gate);
        const bool is_alive =
            of && frame->object && static_cast<const Object*>(frame->object)->is_live();
        const std::string_view method = is_alive ? name_of_noted_code(*of, noted_code(frame)) : "";
        *fmt::format_to_n(text, size - 1, "{}{}{}{}, in plugin {} {}",
                          !method.empty() ? ""
                          : of            ? "code of "
                                          : "a ",
                          arena.kind == Arena::Kind::Functions && !frame->object
                              ? std::string_view("hook or a helper")
                              : arena.name,
                          method.empty() ? "" : ".", method, owner.plugin(), owner.version())
             .out = '\0';
    });
}
