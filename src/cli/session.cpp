#include "cli/session.hpp"

#include <atomic>
#include <csignal>
#include <filesystem>
#include <ranges>

#include "cli/members.hpp"
#include "cli/output.hpp"

namespace tenon::cli {
namespace {

using namespace std::chrono_literals;

constinit std::atomic<int> exit_status = 0;
constinit std::atomic<bool> has_been_ended = false;

void end_session(const Queue& main_queue) {
    has_been_ended = true;
    main_queue.async([] {}); // Wakes the main thread.
}

struct AppObject {
    // The system keeps eight bits, and a failure must not turn into zero.
    void exit(std::int32_t status) {
        exit_status = status >= 0 && status <= 255 ? status : 255;
        quit();
    }
    void quit() { end_session(Runtime::current().main_queue()); }

    std::string directory;
};

void report_errors_of(const Runtime& runtime) {
    runtime.set_error_handler([](std::uint32_t, std::string_view text) { complain(text); });
}

template <class Step> void despite_errors(Step step) noexcept try {
    step();
} catch (const std::exception& error) {
    complain(error);
}

} // namespace

Session::Session(const std::string& app_directory) {
    report_errors_of(runtime);
    const Type app = runtime.add_type(type<AppObject>(app_type)
                                          .description("The command that runs the app.")
                                          .method<&AppObject::exit>("exit")
                                          .method<&AppObject::quit>("quit")
                                          .property<&AppObject::directory>("directory"));
    runtime.root().add_child(app_object, app.create({{"directory", app_directory}}));
}

Session::~Session() {
    despite_errors([this] { finish(); });
}

Plugin Session::load_with_neighbours(const std::string& path) const {
    runtime.plugins(); // The search path comes first, and its errors are worth showing.
    runtime.set_error_handler([](std::uint32_t, std::string_view) {});
    try {
        runtime.scan(std::filesystem::absolute(path).parent_path());
    } catch (const std::exception&) { // NOLINT(*-empty-catch): loading says what is wrong.
    }
    report_errors_of(runtime);
    return runtime.load(path);
}

void Session::watch(const Plugin& plugin) {
    watchers_.push_back(plugin.watch({.handler = [](std::uint32_t code, std::string_view text) {
        code == TN_OK ? note(text) : complain(text);
    }}));
}

Queue Session::add_queue(const std::string& label, const QueueOptions& options) {
    return queues_.emplace_back(runtime.queue(label, options));
}

Ref<> Session::add_object(const Type& type, const Object& parent, const std::string& name) {
    Ref<> object = type.is_singleton() ? type.singleton() : type.create_stopped();
    parent.add_child(name, object);
    return object;
}

void Session::start(const Ref<>& object) {
    object.start();
    started_.emplace_back(object);
}

void Session::remove(const Ref<>& object) {
    const auto is_within = [&](Ref<> each) {
        while (each && each != object) each = each.parent();
        return static_cast<bool>(each);
    };
    for (Weak<>& each : started_ | std::views::reverse) {
        const Ref<> started = each.lock();
        if (!is_within(started)) continue;
        each = {};
        if (!started.type().is_singleton()) despite_errors([&] { started.stop(); });
    }
    std::erase_if(started_, [](const Weak<>& each) { return !each.lock(); });
    object.unparent();
}

Value Session::read(const std::string& text, tn_shape shape) const {
    if (!std::string_view(tn_shape_text(shape)).starts_with("ref")) return parse_value(text, shape);
    return text.empty() || text == "none" ? Value() : Value(runtime.resolve(text));
}

void Session::call(const Ref<>& object, const std::string& method, const Words& arguments) const {
    const std::string signature = Members(object).require(Members::Sort::Method, method).signature;
    const std::vector<tn_shape> parts = parts_of(shape_of(signature));
    require_count(fmt::format("{}, which is {},", method, signature), parts.size() - 1, arguments);
    std::vector<Value> values;
    for (const std::string& each : arguments)
        values.push_back(explain(fmt::format("argument {} of {}", values.size() + 1, method),
                                 [&] { return read(each, parts[values.size() + 1]); }));
    Value result;
    in_turn(object, [&] { result = object.apply(method, values); });
    if (!signature.starts_with("void(")) print_value(for_people(result, tn_shape_text(parts[0])));
}

void Session::set(const Ref<>& object, const std::string& property, const std::string& text) const {
    const Members members(object);
    const bool is_link = members.find(Members::Sort::Link, property) != nullptr;
    const MemberInfo& member =
        members.require(is_link ? Members::Sort::Link : Members::Sort::Property, property);
    const Value value = explain(fmt::format("cannot set {}", property),
                                [&] { return read(text, shape_of(member.signature)); });
    in_turn(object, [&] { object.set(property, value); });
}

void Session::in_turn(const Object& object, const std::function<void()>& work) const {
    const Queue queue = object.queue();
    queue.type_code() == TN_DISPATCH_GLOBAL_QUEUE || queue == main_queue ? work()
                                                                         : await(queue, work);
}

void Session::aside(const std::function<void()>& work) const {
    await(runtime.global_queue(), work);
}

void Session::await(const Queue& queue, const std::function<void()>& work) const {
    std::exception_ptr error;
    bool is_done = false;
    queue.async([&, main = main_queue] {
        try {
            work();
        } catch (...) {
            error = std::current_exception();
        }
        main.async([&is_done] { is_done = true; });
    });
    while (!is_done) main_queue.drain(1h);
    if (error) std::rethrow_exception(error);
}

std::vector<Source> Session::end_on_signals() const {
    std::vector<Source> sources;
    for (const int number : {SIGINT, SIGTERM}) {
        sources.push_back(Source::signal(main_queue, number));
        sources.back().on_event([] { has_been_ended = true; });
        sources.back().activate();
    }
    return sources;
}

void Session::serve() const {
    while (!has_been_ended) main_queue.drain(1h);
}

bool Session::is_ending() noexcept { return has_been_ended; }

// Work may pass from one queue to another, so each gets several turns. Waiting for them all to be
// empty might never end.
void Session::let_queues_finish() const {
    const auto deadline = std::chrono::steady_clock::now() + 5s;
    for (std::size_t round = 0; round < std::min<std::size_t>(queues_.size() + 2, 8); ++round) {
        const auto left = std::make_shared<std::size_t>(queues_.size());
        for (const Queue& each : queues_)
            each.barrier_async([left, main = main_queue] { main.async([left] { --*left; }); });
        do {
            main_queue.drain(*left > 0 ? 100ms : 0ms);
            if (std::chrono::steady_clock::now() > deadline)
                return complain("a queue is still busy after 5 seconds; going on without it");
        } while (*left > 0);
    }
}

int Session::finish() {
    if (std::exchange(is_finished_, true)) return exit_status;
    watchers_.clear();
    let_queues_finish();
    const auto each_living = [&](auto step) {
        for (const Weak<>& each : started_ | std::views::reverse)
            if (const Ref<> object = each.lock()) despite_errors([&] { step(object); });
    };
    each_living([](const Ref<>& object) { object.stop(); });
    let_queues_finish();
    each_living([](const Ref<>& object) { object.unparent(); });

    // Those that are left may be holding each other.
    each_living([](const Ref<>& object) {
        for (const std::string& link : Members(object).names(Members::Sort::Link))
            tn_object_set(object.handle(), link.c_str(), tn_value_none(), nullptr);
    });
    return exit_status;
}

} // namespace tenon::cli
