#include "cli/app/run.hpp"

#include "cli/app/main_signals.hpp"
#include "cli/app/plan.hpp"
#include "cli/common/output.hpp"
#include "cli/shell/shell.hpp"

namespace tenon::cli {
namespace {

// Creates, links and connects all the objects of an app, and only then starts them.
class TreeBuilder {
public:
    TreeBuilder(const AppFile& app, const Plan& plan, Session& session)
        : app_(app), plan_(plan), session_(session) {}

    void run() {
        for (std::size_t i = 0; i < app_.objects.size(); ++i)
            create(app_.objects[i], plan_.objects[i]);
        for (std::size_t i = 0; i < app_.objects.size(); ++i)
            for (const auto& link : plan_.objects[i].links)
                at_line_of(link.first, [&] {
                    objects_[i].set(link.first.text,
                                    link.second.empty() ? Ref<>() : object_at(link.second));
                });
        for (const ConnectionEntry& each : app_.connections)
            at_line_of(each.to.member, [&] { connect(each); });

        // Start the objects in the order of the file, but each parent after its children.
        std::vector<std::size_t> open;
        const auto start_until = [&](const std::string& parent) {
            for (; !open.empty() && app_.objects[open.back()].path != parent; open.pop_back())
                if (!app_.objects[open.back()].remote)
                    at_line_of(app_.objects[open.back()].name,
                               [&] { session_.start(objects_[open.back()]); });
        };
        for (std::size_t i = 0; i < app_.objects.size(); ++i) {
            start_until(app_.objects[i].parent);
            open.push_back(i);
        }
        start_until("");
    }

private:
    // Runs `step`, and reports any error at the line of `word`. The plan has been checked by now,
    // so the errors that remain come from the objects' own code.
    void at_line_of(const SourceText& word, const std::function<void()>& step) const {
        Mistakes mistakes(app_.path);
        mistakes.attempt(word.line, step);
        mistakes.throw_if_any();
    }

    Ref<> object_at(const std::string& path) const { return session_.runtime.resolve('/' + path); }

    void create(const ObjectEntry& entry, const PlannedObject& planned) {
        if (entry.remote)
            return at_line_of(entry.remote, [&] {
                object_at(entry.parent)
                    .add_child(entry.name.text, objects_.emplace_back(planned.proxy));
            });
        Settings arguments;
        for (const auto& [name, value] : planned.arguments) arguments.push_back({name.text, value});
        at_line_of(entry.type, [&] {
            objects_.push_back(Session::add_object(planned.type, object_at(entry.parent),
                                                   entry.name.text, arguments));
            if (entry.queue) objects_.back().set_queue(plan_.queues.at(entry.queue.text));
        });
        for (const auto& each : planned.properties)
            at_line_of(each.first, [&] { objects_.back().set(each.first.text, each.second); });
        if (is_remote(objects_.back())) remember_settings(objects_.back(), planned);
    }

    // The shell needs these to revive an isolated object.
    static void remember_settings(const Ref<>& object, const PlannedObject& planned) {
        ObjectSettings all;
        for (const auto* values : {&planned.arguments, &planned.properties})
            for (const auto& [name, value] : *values) all.emplace_back(name.text, value);
        for (const auto& [name, target] : planned.links)
            if (!target.empty()) all.emplace_back(name.text, '/' + target);
        Session::remember_settings(object, std::move(all));
    }

    // Connects a signal to a method. A queued connection that would use a global queue uses the
    // main queue instead, because a global queue neither keeps deliveries in order nor lets the
    // session wait for them.
    void connect(const ConnectionEntry& entry) const {
        const Ref<> target = object_at(entry.to.object);
        ConnectOptions options{
            .detail = entry.detail.text, .after = entry.is_after, .queued = entry.is_queued};
        if (entry.queue)
            options.queue = plan_.queues.at(entry.queue.text);
        else if (entry.is_queued && target.queue().type_code() == TN_DISPATCH_GLOBAL_QUEUE)
            options.queue = session_.main_queue;
        object_at(entry.from.object)
            .connect(entry.from.member.text, target, entry.to.member.text, options)
            .detach();
    }

    const AppFile& app_;
    const Plan& plan_;
    Session& session_;
    std::vector<Ref<>> objects_;
};

// Requests take turns with the main thread's other work, unless the user has asked otherwise.
Server listen(const AppFile& app, const Session& session, const RunOptions& options) {
    ServerOptions serving{.tls = options.tls, .allow_code = options.allow_code};
    if (!options.root.empty())
        serving.root = explain([] { return "--root"; }, [&] { return session.find(options.root); });
    serving.queue = session.main_queue;
    if (options.concurrent) serving.queue = session.runtime.global_queue();
    Server server = serve(session.runtime, options.listen, serving);
    note("listening at " + server.address());
    if (app.main && !app.loop && !options.concurrent)
        note("requests wait until main runs the main queue or returns; if the objects have locks, "
             "give --concurrent");
    return server;
}

// Calls the app's `main`. Returns 0, or else the exit status for a signal that came meanwhile.
int run_main(const AppFile& app, const Session& session) {
    try {
        if (app.main && !Session::is_ending() && deferred_signal() == 0)
            session.call(session.runtime.resolve('/' + app.main->object), app.main->member.text,
                         {});
    } catch (...) {
        stop_deferring_signals();
        throw;
    }
    stop_deferring_signals();
    if (deferred_signal() == 0) return 0;
    session.end();
    return 128 + deferred_signal();
}

} // namespace

int run(const std::string& path, const RunOptions& options) {
    const AppFile app(path);
    Session session(app.directory);
    int status = 0;
    {
        const Plan plan(app, options.settings, session);
        const bool serves = !app.main && !app.loop && !options.shell;

        if (serves && app.objects.empty() && app.plugins.empty() && app.isolated.empty() &&
            options.listen.empty())
            fail(TN_INVALID_ARGUMENT, "{}: there is nothing to run: no objects, and no plugins",
                 path);
        if (app.main)
            defer_signals();
        else if (serves || app.loop)
            session.end_on_signals();
        session.reloads_on_main_thread = !app.main || app.loop;
        if (options.watch) session.watch_plugins();
        TreeBuilder(app, plan, session).run();
        const Server server = options.listen.empty() ? Server() : listen(app, session, options);

        if (app.main) status = run_main(app, session);
        if (app.loop && status == 0) {
            session.end_on_signals();
            session.loop(session.runtime.resolve('/' + app.loop->object), app.loop->member.text);
        }
        if (serves) session.serve();
        if (options.shell && status == 0) status = run_shell(session, options.watch);
        // Answer the requests that have waited for `main`, before the server closes.
        if (!options.listen.empty()) session.main_queue.drain();
    }
    return session.finish(status);
}

} // namespace tenon::cli
