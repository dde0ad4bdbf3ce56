#include "cli/app/plan.hpp"

#include <algorithm>
#include <set>

#include "cli/app/values.hpp"
#include "cli/common/members.hpp"
#include "cli/common/output.hpp"
#include "cli/common/shapes.hpp"

namespace tenon::cli {
namespace {

using Kind = Members::Kind;

class Planner {
public:
    Planner(Plan& plan, const AppFile& app, Session& session)
        : plan_(plan), app_(app), session_(session), mistakes_(app.path) {}

    void run(const Words& settings) {
        for (const SourceText& each : app_.search)
            mistakes_.attempt(each.line, [&] { session_.runtime.scan(app_.locate(each.text)); });
        for (const SourceText& each : app_.plugins)
            mistakes_.attempt(each.line, [&] { session_.runtime.load(app_.locate(each.text)); });
        for (const SourceText& each : app_.isolated)
            mistakes_.attempt(each.line, [&] {
                const std::string path = app_.locate(each.text);
                load_isolated(session_.runtime, path, isolation_of(path));
            });
        // Stop here if a plugin failed to load, or each of its types would be reported as missing
        // too.
        mistakes_.throw_if_any();
        for (const RemoteEntry& each : app_.remotes)
            mistakes_.attempt(each.address.line, [&] {
                plan_.remotes[each.name.text] =
                    connect(session_.runtime, each.address.text, each.options);
            });
        mistakes_.throw_if_any();

        make_queues();
        plan_.objects.resize(app_.objects.size());
        for (std::size_t i = 0; i < app_.objects.size(); ++i)
            find_type(app_.objects[i], plan_.objects[i]);
        for (std::size_t i = 0; i < app_.objects.size(); ++i)
            plan_object(app_.objects[i], plan_.objects[i]);
        for (const std::string& each : settings) mistakes_.attempt(0, [&] { override_with(each); });
        for (std::size_t i = 0; i < app_.objects.size(); ++i)
            check_arguments(app_.objects[i], plan_.objects[i]);
        for (const ConnectionEntry& each : app_.connections) check_connection(each);
        if (app_.main)
            if (const MemberInfo* const main = member(Kind::Method, *app_.main);
                main && Shape::parse(main->signature).size() > 1)
                mistakes_.add(app_.main->member.line,
                              fmt::format("main takes no arguments, and {} is {}", main->name,
                                          brief(Shape::parse(main->signature))));
        if (app_.loop)
            if (const MemberInfo* const loop = member(Kind::Method, *app_.loop);
                loop && Shape::parse(loop->signature) != Shape::of<bool()>())
                mistakes_.add(
                    app_.loop->member.line,
                    fmt::format("loop takes no arguments and returns a bool, and {} is {}",
                                loop->name, brief(Shape::parse(loop->signature))));
        mistakes_.throw_if_any();
    }

private:
    // An app's `main` may run for as long as it likes, so its plugin has no timeout by default.
    IsolationOptions isolation_of(const std::string& path) const {
        if (app_.isolated_timeout) return {*app_.isolated_timeout};
        if (!app_.main) return {};
        const auto object = app_.object_indices.find(app_.main->object);
        if (object == app_.object_indices.end()) return {};
        for (const Record& each : Manifest(path).records())
            if (each.kind == "TYPE" && each.name == app_.objects[object->second].type.text)
                return {std::chrono::duration<double>::max()};
        return {};
    }

    void make_queues() {
        plan_.queues["main"] = session_.main_queue;
        for (const QueueEntry& each : app_.queues)
            plan_.queues[each.name.text] = session_.add_queue(each.name.text, each.options);
        for (const QueueEntry& each : app_.queues)
            if (each.target)
                mistakes_.attempt(each.target.line, [&] {
                    plan_.queues.at(each.name.text).set_queue(plan_.queues.at(each.target.text));
                });
    }

    void find_type(const ObjectEntry& entry, PlannedObject& planned) {
        if (entry.remote) {
            mistakes_.attempt(entry.remote_path.line, [&] {
                planned.proxy = plan_.remotes.at(entry.remote.text).resolve(entry.remote_path.text);
                planned.type = planned.proxy.type();
            });
            return;
        }
        Plugin plugin;
        if (entry.plugin && !mistakes_.attempt(entry.plugin.line, [&] {
                plugin = session_.runtime.plugin(entry.plugin.text);
            }))
            return;
        mistakes_.attempt(entry.type.line, [&] {
            const Type type =
                plugin ? plugin.type(entry.type.text) : session_.runtime.type(entry.type.text);
            members_of(type);
            if (!type.is_instantiable())
                fail(TN_INVALID_ARGUMENT, "{} is abstract, and has no objects of its own",
                     type.name());
            if (type.is_singleton() && !singletons_.insert(type.handle()).second)
                fail(TN_ALREADY_EXISTS, "{} is a singleton, and this would be its second object",
                     type.name());
            planned.type = type;
        });
    }

    const Members& members_of(const Type& type) {
        return members_.try_emplace(type.handle(), type).first->second;
    }

    // Returns the type of the object at `path`, or an empty Type if looking the type up has failed.
    Type type_at(const std::string& path) const {
        return path == app_object ? session_.runtime.type(app_type)
                                  : plan_.objects[app_.object_indices.at(path)].type;
    }

    const MemberInfo* member(Kind kind, const MemberPath& path) {
        const MemberInfo* found = nullptr;
        if (const Type type = type_at(path.object))
            mistakes_.attempt(path.member.line,
                              [&] { found = &members_of(type).require(kind, path.member.text); });
        return found;
    }

    void plan_object(const ObjectEntry& entry, PlannedObject& planned) {
        if (const Type parent = entry.parent.empty() ? Type() : type_at(entry.parent))
            for (const Kind kind : {Kind::Property, Kind::Link})
                if (members_of(parent).find(kind, entry.name.text))
                    mistakes_.add(entry.name.line,
                                  fmt::format("{} has a property or a link {}, so a child "
                                              "cannot have that name",
                                              parent.name(), entry.name.text));
        if (!planned.type) return;
        for (const auto& each : entry.properties)
            mistakes_.attempt(each.first.line, [&] {
                const MemberInfo& setting =
                    members_of(planned.type).require_setting(each.first.text);
                named_.emplace(&planned, setting.name);
                list_for(setting, planned)
                    .emplace_back(each.first, value_for(setting, *each.second, app_));
            });
        for (const auto& each : entry.links)
            if (const MemberInfo* const link = member(Kind::Link, {entry.path, each.first}))
                mistakes_.attempt(each.first.line, [&] {
                    check_target(*link, each.second);
                    planned.links.push_back(each);
                });
    }

    static std::vector<std::pair<SourceText, Value>>& list_for(const MemberInfo& setting,
                                                               PlannedObject& planned) {
        return setting.kind == TN_MEMBER_ARGUMENT ? planned.arguments : planned.properties;
    }

    void check_arguments(const ObjectEntry& entry, const PlannedObject& planned) {
        if (!planned.type || planned.proxy) return;
        for (const MemberInfo* each : members_of(planned.type).required_arguments())
            if (!named_.contains({&planned, each->name}))
                mistakes_.add(
                    entry.type.line,
                    fmt::format("{} needs the constructor argument {}, of type {}; add it to "
                                "the properties of {}",
                                planned.type.name(), each->name,
                                brief(Shape::parse(each->signature)), entry.path));
    }

    // Throws unless the object at `path` may be the target of `link`.
    void check_target(const MemberInfo& link, const std::string& path) {
        const Type type = type_at(path);
        const std::string wanted(Shape::parse(link.signature).name());
        if (!type || wanted.empty()) return;
        if (!type.is(wanted))
            fail(TN_WRONG_TYPE, "the link {} needs a {}, and {} is a {}", link.name, wanted, path,
                 type.name());
    }

    void override_with(const std::string& setting) {
        const auto [left, text] = split_setting(setting);
        const MemberPath path = app_.member_path({left});
        if (path.object == app_object)
            fail(TN_INVALID_ARGUMENT, "the object tenon is not to be set");
        PlannedObject& planned = plan_.objects[app_.object_indices.at(path.object)];
        if (planned.proxy)
            fail(TN_INVALID_ARGUMENT, "{} belongs to another app, and is set there", path.object);
        if (!planned.type) return;
        const auto put = [&](auto& list, auto value) {
            const auto old = std::ranges::find(list, path.member.text,
                                               [](const auto& each) { return each.first.text; });
            (old != list.end() ? *old : list.emplace_back()) =
                std::pair(path.member, std::move(value));
        };
        const Members& members = members_of(planned.type);
        const MemberInfo* const link = members.find(Kind::Link, path.member.text);
        if (!link || members.find(Kind::Argument, path.member.text)) {
            const MemberInfo& member = members.require_setting(path.member.text);
            named_.emplace(&planned, member.name);
            return put(list_for(member, planned), value_for(member, text));
        }
        const std::string target = text.empty() || text == "none" ? "" : app_.object_path(text);
        if (!target.empty()) check_target(*link, target);
        put(planned.links, target);
    }

    void check_connection(const ConnectionEntry& entry) {
        const MemberInfo* const signal = member(Kind::Signal, entry.from);
        const MemberInfo* const method = member(Kind::Method, entry.to);
        if (!signal || !method) return;
        const tn_shape given = Shape::parse(signal->signature).handle();
        if (tn_shape_check_handler(given, Shape::parse(method->signature).handle(), 0, nullptr) !=
            TN_OK)
            mistakes_.add(entry.to.member.line,
                          fmt::format("the signal {} is {}, and the method {} is {}", signal->name,
                                      signal->signature, method->name, method->signature));
        // Check that the signal can be queued. Passing the signal's own shape as the handler's
        // leaves queuing as the only thing that can fail.
        if (entry.is_queued)
            mistakes_.attempt(entry.from.member.line, [&] {
                explain([&] { return "cannot queue " + signal->name; },
                        [&] { checked(tn_shape_check_handler, given, given, TN_CONNECT_QUEUED); });
            });
        if (signal->name == TN_SIGNAL_NOTIFY && entry.detail &&
            !members_of(type_at(entry.from.object)).find(Kind::Link, entry.detail.text))
            member(Kind::Property, {entry.from.object, entry.detail});
    }

    Plan& plan_;
    const AppFile& app_;
    Session& session_;
    Mistakes mistakes_;
    std::map<const tn_type*, Members> members_;
    std::set<const tn_type*> singletons_;
    // Holds every setting that has been named, so that an argument with a wrong value is not also
    // reported as missing.
    std::set<std::pair<const PlannedObject*, std::string>> named_;
};

} // namespace

Plan::Plan(const AppFile& app, const Words& settings, Session& session) {
    Planner(*this, app, session).run(settings);
}

} // namespace tenon::cli
