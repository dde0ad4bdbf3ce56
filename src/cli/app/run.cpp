// `tenon run`.
#include "cli/app/plan.hpp"
#include "cli/output.hpp"
#include "cli/shell/shell.hpp"

namespace tenon::cli {
namespace {

// Builds the whole tree before any of it starts.
class Assembler {
public:
    Assembler(const AppFile& app, const Plan& plan, Session& session)
        : app_(app), plan_(plan), session_(session) {}

    void run() {
        for (std::size_t i = 0; i < app_.objects.size(); ++i)
            create(app_.objects[i], plan_.objects[i]);
        for (std::size_t i = 0; i < app_.objects.size(); ++i)
            for (const auto& link : plan_.objects[i].links)
                at(link.first, [&] {
                    objects_[i].set(link.first.text,
                                    link.second.empty() ? Ref<>() : object_at(link.second));
                });
        for (const ConnectionEntry& each : app_.connections)
            at(each.to.member, [&] { connect(each); });

        // Children before their parent.
        std::vector<std::size_t> open;
        const auto start_until = [&](const std::string& parent) {
            for (; !open.empty() && app_.objects[open.back()].path != parent; open.pop_back())
                at(app_.objects[open.back()].name, [&] { session_.start(objects_[open.back()]); });
        };
        for (std::size_t i = 0; i < app_.objects.size(); ++i) {
            start_until(app_.objects[i].parent);
            open.push_back(i);
        }
        start_until("");
    }

private:
    // What only the object's own code could refuse.
    void at(const Word& word, const std::function<void()>& step) const {
        Mistakes mistakes(app_.path);
        mistakes.attempt(word.line, step);
        mistakes.throw_if_any();
    }

    Ref<> object_at(const std::string& path) const { return session_.runtime.resolve('/' + path); }

    void create(const ObjectEntry& entry, const PlannedObject& planned) {
        at(entry.type, [&] {
            objects_.push_back(
                Session::add_object(planned.type, object_at(entry.parent), entry.name.text));
            if (entry.queue) objects_.back().set_queue(plan_.queues.at(entry.queue.text));
        });
        for (const auto& each : planned.properties)
            at(each.first, [&] { objects_.back().set(each.first.text, each.second); });
    }

    // A global queue would neither keep the order nor let the session wait for the deliveries.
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

} // namespace

int run(const std::string& path, const RunOptions& options) {
    const AppFile app(path);
    Session session(app.directory);
    int status = 0;
    {
        const Plan plan(app, options.settings, session);
        const bool serves = !app.main && !options.shell;

        if (serves && app.objects.empty() && app.plugins.empty())
            fail("{}: there is nothing to run: no objects, and no plugins", path);
        if (serves) session.end_on_signals();
        if (options.watch) session.watch_plugins();
        Assembler(app, plan, session).run();

        if (app.main && !Session::is_ending())
            session.call(session.runtime.resolve('/' + app.main->object), app.main->member.text,
                         {});
        if (serves) session.serve();
        if (options.shell) status = run_shell(session, options.watch);
    }
    return session.finish(status);
}

} // namespace tenon::cli
