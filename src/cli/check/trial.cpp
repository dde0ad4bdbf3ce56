#include "cli/check/trial.hpp"

#include <algorithm>

#include <fmt/ranges.h>
#include <unistd.h>

#include "base/mutex.hpp"
#include "cli/common/members.hpp"
#include "cli/common/output.hpp"
#include "cli/common/session.hpp"

namespace tenon::cli {
namespace {

const char* remedy_for_holder(tn_holder_kind kind) {
    switch (kind) {
    case TN_HOLDER_OBJECT:
        return "release what its statics hold in TENON_PLUGIN_STOP; break cycles with a Weak or a "
               "weak link; make the functions that an object keeps in its start hook";
    case TN_HOLDER_TASK:
    case TN_HOLDER_SOURCE: return "cancel its sources in a stop hook, and let no task outlast that";
    case TN_HOLDER_THREAD:
    case TN_HOLDER_CALL: return "have each thread return once Thread::stop_requested() is true";
    case TN_HOLDER_LINKER: return "close the other handles to it in TENON_PLUGIN_SHUTDOWN";
    default: return "release what its statics hold in TENON_PLUGIN_STOP";
    }
}

class Trial {
public:
    Trial(int descriptor, double timeout) : descriptor_(descriptor), wait_limit_(timeout / 2) {}

    void run(const std::string& path, const std::set<std::string>& skipped_types) {
        send(Message::Step, "loading");
        try {
            plugin_ = session_.load_with_neighbours(path);
        } catch (const Error& error) {
            return send(Message::Finding, error.what(), remedy_for_load(error.code()));
        }
        session_.runtime.set_error_handler([this](tn_status, std::string_view text) {
            send(Message::Finding, text, "nobody can catch that error, so do not raise it");
        });
        for (const Type& each : plugin_.types())
            if (!skipped_types.contains(each.name())) create(each);
        reload();
        for (; !objects_.empty(); objects_.pop_back()) {
            announce("destroying", objects_.back().type_name());
            attempt("let its stop hook succeed", [&] { objects_.back().stop(); });
        }
        unload(Manifest(path).hazards());
    }

    void send(Message kind, std::string_view text, std::string_view remedy = {}) {
        const std::string bytes =
            fmt::format("{}{}{}{}{}", static_cast<char>(kind), text, '\0', remedy, '\0');
        const core::Lock lock(mutex_);
        if (write(descriptor_, bytes.data(), bytes.size()) < 0) _exit(1);
    }

private:
    void announce(const char* doing, const std::string& type) {
        send(Message::Step, fmt::format("{} a {}", doing, type), type);
    }

    template <class Step> bool attempt(const char* remedy, Step step) try {
        step();
        return true;
    } catch (const Error& error) {
        send(Message::Finding, error.what(), remedy);
        return false;
    }

    void create(const Type& type) {
        announce("creating", type.name());
        if (!attempt("mend its description, and build it again", [&] { type.members(); })) return;
        if (!type.is_instantiable()) return;
        const Members members(type);
        Words needed;
        for (const MemberInfo* each : members.required_arguments()) needed.push_back(each->name);
        if (!needed.empty())
            return send(Message::Remark,
                        fmt::format("{} is not tried, because its constructor needs {}",
                                    type.name(), fmt::join(needed, ", ")));
        const auto build = [&] {
            objects_.push_back(type.is_singleton() ? type.singleton() : type.create_stopped());
            try {
                objects_.back().start();
            } catch (const Error& error) {
                send(Message::Remark, fmt::format("with its defaults, {}", error.what()));
            }
        };
        attempt("a type must be built with its defaults; do what may fail in a start hook", build);
    }

    void reload() {
        send(Message::Step, "reloading");
        attempt(
            "make timers, threads and connections in a start hook, and end them in a stop hook; "
            "restore whatever is saved",
            [&] {
                session_.run_in_background([&] {
                    const ReloadReport report = plugin_.reload({.timeout = wait_limit_});
                    for (const Ref<>& each : objects_)
                        if (std::ranges::count(report.moved_by_type(), each.type_name(),
                                               &ReloadReport::Moved::type) == 0)
                            send(Message::Remark, each.type_name() +
                                                      " is not reloadable, so its "
                                                      "objects stay on the old code");
                });
            });
    }

    void unload(const std::vector<Hazard>& known) {
        send(Message::Step, "unloading");
        plugin_.unload();
        const auto deadline = std::chrono::steady_clock::now() + std::min(wait_limit_, Seconds(1));
        while (!plugin_.wait_unmapped(Seconds(0.01)) && std::chrono::steady_clock::now() < deadline)
            session_.main_queue.drain();

        const Report report = plugin_.holders();
        for (const Holder& holder : report.holders()) {
            const auto explains = [&](const Hazard& each) {
                return holder.what.starts_with(each.text);
            };
            if (std::ranges::none_of(known, explains))
                send(Message::Finding, "after an unload it is still held by " + holder.text,
                     remedy_for_holder(holder.kind));
        }
    }

    using Seconds = std::chrono::duration<double>;

    // Any thread may send a message, and the mutex keeps two messages from interleaving.
    core::Mutex mutex_;
    const int descriptor_ TENON_GUARDED_BY(mutex_);
    const Seconds wait_limit_;
    Session session_;
    Plugin plugin_;
    std::vector<Ref<>> objects_;
};

} // namespace

const char* remedy_for_load(tn_status code) {
    switch (code) {
    case TN_NO_MANIFEST:
    case TN_WRONG_ABI:
    case TN_WRONG_ARCHITECTURE:
    case TN_BAD_FILE:
        return "build it for this machine and this version of Tenon, with "
               "TENON_PLUGIN in one source and with tenon_add_plugin";
    case TN_LINK_FAILED:
        return "link it with each library that it uses, and with -Wl,--no-undefined";
    case TN_MISSING_DEPENDENCY: return "put what it needs beside it, or in TENON_PLUGIN_PATH";
    case TN_INIT_FAILED: return "give its init hook what it needs, or let that succeed without it";
    default: return "mend that, and build it again with tenon_add_plugin";
    }
}

void try_plugin(const std::string& path, const std::set<std::string>& skipped_types,
                double timeout_seconds, int descriptor) {
    Trial trial(descriptor, timeout_seconds);
    trial.run(path, skipped_types);
    trial.send(Message::Step, "exiting");
    trial.send(Message::Done, "");
}

} // namespace tenon::cli
