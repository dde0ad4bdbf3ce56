#include "reload/obstacles.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "call/running_call.hpp"

namespace tenon::core {
namespace {

// Returns "Type.method", or only the type's name if the code is none of its methods.
std::string name_of_call(Class& of, const void* code) {
    const std::string_view method = name_of_noted_code(of, code);
    return method.empty() ? of.name : fmt::format("{}.{}", of.name, method);
}

// Describes another thread's call for an error message. That thread runs on meanwhile, so the
// object may be gone and only its address is shown. The gate may be gone too, and is read only if
// it is one that the reload closes.
std::string describe_call(const CallWatch::Call& call, const AffectedClasses& classes) {
    const tn_frame frame = copy_of(call.frame);
    std::string place = "the plugin's code";
    if (classes.has_gate(frame.gate)) {
        Class* const of = Class::find(frame.gate);
        const void* const code = noted_code(call.frame);
        if (!of)
            place = fmt::format("a {} of the plugin", Arena::of(frame.gate).name);
        else if (code == &for_emission)
            place = fmt::format("an emission that a {} listens to", of->name);
        else
            place = fmt::format("{} (object {})", name_of_call(*of, frame.object ? code : nullptr),
                                static_cast<const void*>(frame.object));
    }
    return fmt::format("thread {} has been in {} for {}", call.thread_id, place,
                       describe_time(Clock::now() - call.since));
}

std::string counted_noun(std::size_t number, const char* noun) {
    return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

std::string describe_work(const Arena& arena, std::size_t left) {
    if (arena.kind != Arena::Kind::Instances)
        return fmt::format(
            "a thread of the plugin's own has made {} that may point at an object's state, and "
            "must end first",
            counted_noun(left, arena.name.c_str()));
    return fmt::format(
        "{} of {} objects {} unfinished; a task may be delayed, or its queue suspended or "
        "not being drained; a reload does not wait for after<&T::method>()",
        counted_noun(left, "queued task"), arena.name, left == 1 ? "is" : "are");
}

} // namespace

std::string describe(const Obstacles& obstacles) {
    constexpr std::size_t most_calls_named = 3;
    std::vector<std::string> parts;
    for (const CallWatch::Call& each : obstacles.calls)
        if (parts.size() < most_calls_named)
            parts.push_back(describe_call(each, obstacles.classes));
    if (!parts.empty()) parts.back() += "; end that call or raise the timeout";

    for (const Arena* each : obstacles.classes.arenas_with_work())
        if (const std::size_t left = each->pending_work; left > 0)
            parts.push_back(describe_work(*each, left));
    for (const tn_plugin* each : obstacles.plugins)
        if (const std::size_t holds = each->holds.count(); holds > 0)
            parts.push_back(
                fmt::format("{} has {}{}", each->name, counted_noun(holds, "hold"),
                            Holds::has_this_thread_any() ? ", and this thread has one" : ""));
    if (obstacles.busy_queue)
        parts.push_back(fmt::format("the {}, which an object's hooks need, is still running a task",
                                    obstacles.busy_queue->name()));
    if (parts.empty() && obstacles.landing_queue)
        parts.push_back(fmt::format("the hooks must run on the {}, which has not come to them",
                                    obstacles.landing_queue->name()));
    if (parts.empty()) parts.emplace_back("calls kept overlapping; raise the timeout");
    return fmt::format("the time ran out: {}", fmt::join(parts, "; "));
}

} // namespace tenon::core
