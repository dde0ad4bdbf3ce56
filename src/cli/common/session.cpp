#include "cli/common/session.hpp"

#include <atomic>
#include <csignal>
#include <filesystem>
#include <ranges>
#include <set>

#include "cli/common/members.hpp"
#include "cli/common/output.hpp"
#include "cli/common/shapes.hpp"

namespace tenon::cli {
namespace {

using namespace std::chrono_literals;

using Clock = std::chrono::steady_clock;

constexpr auto stop_timeout = 5s;

constinit std::atomic<int> chosen_status = -1;
constinit std::atomic<int> first_signal = 0;
constinit std::atomic<bool> has_failed = false;
constinit std::atomic<bool> has_been_ended = false;

void end_session(const Queue& main_queue) {
    has_been_ended = true;
    main_queue.async([] {}); // The empty task wakes the main thread.
}

std::vector<std::pair<Weak<>, ObjectSettings>>& remembered_settings() {
    static std::vector<std::pair<Weak<>, ObjectSettings>> all;
    return all;
}

struct AppObject {
    ObjectSettings settings(const Ref<>& object) const {
        for (const auto& [each, its_settings] : remembered_settings())
            if (each.lock() == object) return its_settings;
        return {};
    }

    // An exit status has only eight bits, and a failure such as 256 must not turn into zero.
    void exit(std::int32_t status) {
        chosen_status = status >= 0 && status <= 255 ? status : 255;
        quit();
    }
    void quit() { end_session(Runtime::current().main_queue()); }

    std::string directory;
};

void report_failure(std::string_view text) {
    has_failed = true;
    print_error(text);
}

void report_errors_of(const Runtime& runtime) {
    runtime.set_error_handler([](tn_status, std::string_view text) { report_failure(text); });
}

template <class Step> void report_if_throws(Step step) noexcept try {
    step();
} catch (const std::exception& error) {
    report_failure(error.what());
}

} // namespace

Session::Session(const std::string& app_directory) {
    report_errors_of(runtime);
    const Type app = runtime.add_type(type<AppObject>(app_type)
                                          .description("The command that runs the app.")
                                          .method<&AppObject::exit>("exit")
                                          .method<&AppObject::quit>("quit")
                                          .method<&AppObject::settings>("settings")
                                          .property<&AppObject::directory>("directory"));
    runtime.root().add_child(app_object, app.create({{"directory", app_directory}}));
}

Session::~Session() {
    report_if_throws([this] { finish(); });
}

Plugin Session::load_with_neighbours(const std::string& path) const {
    // Listing the plugins scans TENON_PLUGIN_PATH, so do that while errors are still shown. The
    // directory of `path` is then scanned silently, only to find plugins that this plugin needs.
    runtime.plugins();
    runtime.set_error_handler([](tn_status, std::string_view) {});
    try {
        runtime.scan(std::filesystem::absolute(path).parent_path());
    } catch (const std::exception&) { // NOLINT(*-empty-catch): load() below reports the error.
    }
    report_errors_of(runtime);
    return runtime.load(path);
}

// All the watchers share the handler `on_reload_`, so that a reload of several plugins at once is
// reported only once.
void Session::watch_plugins() {
    if (!on_reload_)
        on_reload_ = [](tn_status code, std::string_view text) {
            code == TN_OK ? note(text) : print_error(text);
        };
    for (const Plugin& each : runtime.plugins()) {
        if (!each.is_loaded() || watchers_[each.name()].first == each.path()) continue;
        Queue queue;
        if (reloads_on_main_thread) queue = main_queue;
        watchers_[each.name()] = {each.path(), each.watch({.handler = on_reload_, .queue = queue})};
    }
}

void Session::loop(const Ref<>& object, const std::string& method) const {
    for (bool goes_on = true; goes_on && !is_ending(); main_queue.drain())
        run_on_queue_of(object, [&] { goes_on = object.call(method).as<bool>(); });
}

Queue Session::add_queue(const std::string& label, const QueueOptions& options) {
    return queues_.emplace_back(runtime.queue(label, options));
}

Ref<> Session::add_object(const Type& type, const Object& parent, const std::string& name,
                          const Settings& arguments) {
    if (type.is_singleton() && !arguments.empty())
        fail(TN_INVALID_ARGUMENT, "{} is a singleton, so it cannot be given the argument {}",
             type.name(), arguments.front().name);
    Ref<> object = type.is_singleton() ? type.singleton() : type.create_stopped(arguments);
    parent.add_child(name, object);
    return object;
}

Settings Session::read_arguments(const Words& settings,
                                 const std::function<std::string(const std::string&)>& signature_of,
                                 Texts& others) const {
    Settings arguments;
    for (const std::string& each : settings) {
        const auto setting = split_setting(each);
        if (const std::string signature = signature_of(setting.first); !signature.empty())
            arguments.push_back(
                {setting.first,
                 explain([&] { return "argument " + setting.first; },
                         [&] { return read(setting.second, Shape::parse(signature)); })});
        else
            others.push_back(setting);
    }
    return arguments;
}

void Session::create_there(const Ref<>& manager, const std::string& type, const Ref<>& parent,
                           const std::string& name, const Words& settings) const {
    std::map<std::string, std::string> signatures;
    for (const auto& [setting, signature, is_argument] :
         manager.call("settings", type).as<TypeSettings>())
        if (is_argument) signatures[setting] = signature;
    Texts others;
    std::vector<std::pair<std::string, Value>> arguments;
    for (const auto& each :
         read_arguments(settings, [&](const std::string& key) { return signatures[key]; }, others))
        arguments.emplace_back(each.name, each.value);
    const auto object = manager.call("create", type, parent, name, arguments).as<Ref<>>();
    try {
        for (const auto& [property, text] : others) set(object, property, text);
        object.start();
    } catch (...) {
        manager.call("unparent", object);
        throw;
    }
}

void Session::remember_settings(const Ref<>& object, ObjectSettings settings) {
    remembered_settings().emplace_back(object, std::move(settings));
}

// An attached process may be another host, or may serve only a part of its tree.
ObjectSettings Session::settings_from_app(const Ref<>& object) const {
    const Ref<> root = find("/");
    if (!Members(root).find(Members::Kind::Child, app_object)) return {};
    const auto app = root.get<Ref<>>(app_object);
    return app.is(app_type) ? app.call("settings", object).as<ObjectSettings>() : ObjectSettings();
}

// Arguments and stored properties are part of a state. The other settings can only follow it.
void Session::revive(const Ref<>& manager, const Ref<>& object, const Words& settings) const {
    std::map<std::string, std::string> signatures;
    std::set<std::string> in_state;
    for (const auto& [name, signature, is_argument] :
         manager.call("settings", object.type_name()).as<TypeSettings>()) {
        signatures[name] = signature;
        if (is_argument) in_state.insert(name);
    }
    for (const MemberInfo& each : object.type().members())
        if (each.stored)
            in_state.insert(each.name);
        else if (each.kind == TN_MEMBER_PROPERTY && !each.writable && !in_state.contains(each.name))
            signatures.erase(each.name);

    ObjectSettings all = settings_from_app(object);
    Texts unknown;
    for (const auto& each :
         read_arguments(settings, [&](const std::string& key) { return signatures[key]; }, unknown))
        all.emplace_back(each.name, each.value);
    if (!unknown.empty())
        fail(TN_NOT_FOUND, "{} has no argument, writable property or link {}", object.type_name(),
             unknown.front().first);
    std::erase_if(all, [&](const auto& each) { return signatures[each.first].empty(); });

    std::map<std::string, Value> state;
    for (const auto& [name, value] : all)
        if (in_state.contains(name)) state[name] = value;
    manager.call("revive", object, state);
    for (const auto& each : all)
        if (!in_state.contains(each.first))
            run_on_queue_of(object, [&] { object.set(each.first, each.second); });
    run_on_queue_of(object, [&] { object.start(); });
}

Ref<> Session::create(const Type& type, const Object& parent, const std::string& name,
                      const Words& settings) {
    const Members members(type);
    const auto signature_of = [&](const std::string& setting) {
        const MemberInfo* const argument = members.find(Members::Kind::Argument, setting);
        return argument ? argument->signature : "";
    };
    Texts others;
    const Settings arguments = read_arguments(settings, signature_of, others);
    Ref<> object = add_object(type, parent, name, arguments);
    try {
        for (const auto& [property, text] : others) set(object, property, text);
        start(object);
    } catch (...) {
        object.unparent();
        throw;
    }
    return object;
}

void Session::start(const Ref<>& object) {
    run_on_queue_of(object, [&] { object.start(); });
    start_order_[object.handle()] = started_.size();
    started_.emplace_back(object);
}

void Session::stop(const Ref<>& object, Deadline deadline) const {
    const auto run_hooks = [object] { report_if_throws([&] { object.stop(); }); };
    has_own_queue(object) ? void(run_barrier({object.queue()}, run_hooks, deadline)) : run_hooks();
}

void Session::remove(const Ref<>& object) {
    std::map<std::size_t, Ref<>, std::greater<>> latest_first;
    for (std::vector<Ref<>> ahead = {object}; !ahead.empty();) {
        const Ref<> each = std::move(ahead.back());
        ahead.pop_back();
        for (const std::string& child : Members(each).names(Members::Kind::Child))
            ahead.push_back(each.get<Ref<>>(child));
        const auto order = start_order_.extract(each.handle());
        if (order && started_[order.mapped()].lock() == each && !each.type().is_singleton())
            latest_first.emplace(order.mapped(), each);
    }
    for (const auto& [order, each] : latest_first) stop(each, Clock::now() + stop_timeout);
    object.unparent();
}

Ref<> Session::find(const std::string& path) const {
    if (attached) return attached.resolve(path);
    tn_object* found = nullptr;
    return tn_object_resolve(runtime.root().handle(), path.c_str(), &found, nullptr) == TN_OK
               ? Ref<>::adopt(found)
               : runtime.resolve(path);
}

Value Session::read(const std::string& text, Shape shape) const {
    if (shape.kind() != TN_SHAPE_REF) return parse_value(text, shape);
    return text.empty() || text == "none" ? Value() : Value(find(text));
}

void Session::call(const Ref<>& object, const std::string& method, const Words& arguments) const {
    const Shape shape =
        Shape::parse(Members(object).require(Members::Kind::Method, method).signature);
    require_count(fmt::format("{}, which is {},", method, brief(shape)), shape.size() - 1,
                  arguments);
    std::vector<Value> values;
    for (const std::string& each : arguments)
        values.push_back(
            explain([&] { return fmt::format("argument {} of {}", values.size() + 1, method); },
                    [&] { return read(each, shape.part(values.size() + 1)); }));
    Value result;
    run_on_queue_of(object, [&] { result = object.call_with(method, values); });
    if (shape.part().kind() != TN_SHAPE_VOID) print_value(result);
}

void Session::set(const Ref<>& object, const std::string& property, const std::string& text) const {
    const Members members(object);
    const bool is_link = members.find(Members::Kind::Link, property) != nullptr;
    const MemberInfo& member =
        members.require(is_link ? Members::Kind::Link : Members::Kind::Property, property);
    const Value value = explain([&] { return "cannot set " + property; },
                                [&] { return read(text, Shape::parse(member.signature)); });
    run_on_queue_of(object, [&] { object.set(property, value); });
}

void Session::run_on_queue_of(const Object& object, const std::function<void()>& work) const {
    has_own_queue(object) ? run_and_wait(object.queue(), work) : work();
}

bool Session::has_own_queue(const Object& object) const {
    const Queue queue = object.queue();
    return queue.type_code() != TN_DISPATCH_GLOBAL_QUEUE && queue != main_queue;
}

void Session::run_in_background(const std::function<void()>& work) const {
    run_and_wait(runtime.global_queue(), work);
}

void Session::run_and_wait(const Queue& queue, const std::function<void()>& work) const {
    std::exception_ptr error;
    bool is_done = false;
    queue.barrier_async([&, main = main_queue] {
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

// The signal handlers run on their own queue, because the main thread may be stuck. A second signal
// within 500 ms counts as the same request, because the `timeout` utility sends each signal twice.
void Session::end_on_signals() {
    if (!signals_.empty()) return;
    const Queue queue = runtime.queue("signals", {.priority = Priority::High});
    const auto first_time = std::make_shared<Clock::time_point>();
    for (const int number : {SIGINT, SIGTERM}) {
        const Source& source = signals_.emplace_back(Source::signal(queue, number));
        source.on_event([number, first_time, main = main_queue] {
            if (first_signal != 0 && Clock::now() - *first_time > 500ms) std::_Exit(128 + number);
            if (first_signal == 0) *first_time = Clock::now(), first_signal = number;
            end_session(main);
        });
        source.activate();
    }
}

int Session::signal_received() noexcept { return first_signal; }

void Session::end() const { end_session(main_queue); }

void Session::serve() const {
    while (!has_been_ended) main_queue.drain(1h);
}

bool Session::is_ending() noexcept { return has_been_ended; }

// Runs `work` as a barrier on each queue, and runs the main queue meanwhile. Returns false if the
// deadline passes first, in which case `work` may still run later.
bool Session::run_barrier(const std::vector<Queue>& queues, const std::function<void()>& work,
                          Deadline deadline) const {
    const auto left = std::make_shared<std::size_t>(queues.size());
    for (const Queue& each : queues)
        each.barrier_async([work = work, left, main = main_queue]() mutable {
            // Destroy whatever `work` captured before the main thread is told to continue.
            std::exchange(work, nullptr)();
            main.async([left] { --*left; });
        });
    while (*left > 0 && Clock::now() < deadline) main_queue.drain(100ms);
    if (*left > 0) report_failure("a queue has stayed busy; going on without it");
    return *left == 0;
}

// Lets pending tasks finish. A task may queue more work on another queue, perhaps for ever, so this
// function drains the queues many times, but starts no new round after one second.
void Session::let_queues_finish(Deadline deadline) const {
    const Deadline enough = Clock::now() + 1s;
    for (int turns = 0; run_barrier(queues_, [] {}, deadline); ++turns) {
        const bool had_work = main_queue.drain();
        if ((turns >= 64 && !had_work) || Clock::now() > enough) return;
    }
}

int Session::finish(int status) {
    if (!std::exchange(is_finished_, true)) shut_down();
    return status != 0 ? status : chosen_status >= 0 ? chosen_status.load() : has_failed.load();
}

void Session::shut_down() {
    watchers_.clear();
    remembered_settings().clear();
    const Deadline deadline = Clock::now() + stop_timeout;
    let_queues_finish(deadline);
    const auto each_living = [&](auto step) {
        for (const Weak<>& each : started_ | std::views::reverse)
            if (const Ref<> object = each.lock()) report_if_throws([&] { step(object); });
    };
    const bool is_stuck = Clock::now() >= deadline;
    each_living([&](const Ref<>& object) {
        stop(object, Clock::now() + (is_stuck ? 100ms : stop_timeout));
    });
    if (!is_stuck) run_barrier(queues_, [] {}, Clock::now() + stop_timeout);
    main_queue.drain();
    each_living([](const Ref<>& object) { object.unparent(); });

    // Objects that are still alive may be in a cycle of links, so clear their links.
    each_living([](const Ref<>& object) {
        for (const std::string& link : Members(object).names(Members::Kind::Link))
            tn_object_set(object.handle(), link.c_str(), tn_value_none(), nullptr);
    });
}

} // namespace tenon::cli
