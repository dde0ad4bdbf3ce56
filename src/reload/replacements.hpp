// The plugins that one reload replaces, each with its old and its new generation.
#pragma once

#include <list>
#include <span>

#include "plugin/needed_plugins.hpp"
#include "plugin/plugin.hpp"

namespace tenon::core {

class Replacements {
public:
    struct Member {
        Member(tn_plugin& of, const char* from, Clock::time_point deadline)
            : plugin(of), path(from), change(of, deadline), old(of.current()) {}
        Member(const Member&) = delete;
        Member& operator=(const Member&) = delete;
        ~Member() { plugin.forget_expected_version(); }

        tn_plugin& plugin;
        const char* const path;
        const tn_plugin::Change change;
        const SharedPtr<Generation> old;
        // This is set for an isolated plugin that the caller has not listed. It keeps its code, and
        // moves to a new process because its present one runs the plugin that this points to.
        const tn_plugin* follows = nullptr;
        std::optional<Image> image; // The new file, until it has been opened as `next`.
        Origin origin;
        SharedPtr<Generation> next;

        // These record whether the old code's stop hook has been reached, and whether the new code
        // has been set up, so that restore_old() knows what to undo.
        bool is_old_torn_down = false;
        bool is_next_set_up = false;
    };

    // Takes the exclusive right to change each plugin in `wanted`, waiting no later than
    // `deadline`. It adds the isolated plugins whose processes run any of those plugins.
    Replacements(std::span<const tn_replacement> wanted, Clock::time_point deadline);

    // Checks the new files, and opens them beside the old code. Only their static initialisers run.
    // The new process of an isolated plugin has as long as `patience` for that.
    void open(Clock::duration patience);

    // Call this instead of open() if the objects are leaving this process. Each plugin's old code
    // then stands in for the new code, which is elsewhere.
    void keep_old_code() noexcept;

    // Iterates over the plugins. After open(), each comes after the plugins that it needs.
    auto begin() noexcept { return members_.begin(); }
    auto end() noexcept { return members_.end(); }
    auto begin() const noexcept { return members_.begin(); }
    auto end() const noexcept { return members_.end(); }
    const std::vector<tn_plugin*>& plugins() const noexcept { return plugins_; }
    bool has(std::string_view plugin) const noexcept;

    // Returns true if any old or new version has an init hook. The old code's stop and shutdown
    // hooks must then run before the new code's init hook, since they might undo its work.
    bool must_alternate_hooks() const noexcept;

    // stop_old(), shut_down_old() and set_up_new() run the plugins' stop, shutdown and init hooks.
    // Call them in that order, behind closed gates. An old generation is not shut down yet if
    // anything will still run its code; `keeps_objects` returns true if objects will.
    using GenerationFilter = std::function<bool(const Generation&)>;
    void stop_old(const tn_plugin* only = nullptr) noexcept;
    // Returns true if it has run any shutdown hook.
    bool shut_down_old(const GenerationFilter& keeps_objects) noexcept;
    void set_up_new();

    // After a failure, call tear_down_new() and then restore_old(). Together they undo whatever
    // stop_old(), shut_down_old() and set_up_new() have done.
    void tear_down_new() noexcept;
    void restore_old(const GenerationFilter& keeps_objects) noexcept;

    // With the gates open again, call retire_old() if the reload has succeeded, or else
    // reject_new().
    void retire_old() noexcept;
    void reject_new() noexcept;

    // describe_versions() returns text such as "tally from 1.0 to 1.1". describe_files() says which
    // files the old and the new code come from.
    std::string describe_versions() const;
    std::string describe_files() const;

    // Returns text such as "; the process of plugin gauge runs valve too, so gauge moves to a new
    // process", for each plugin that the caller has not listed.
    std::string describe_followers() const;

    // After a reload, returns similar text for each process outside it that has the old code.
    std::string describe_stale_processes() const;

private:
    void read_image(Member& member, Clock::duration patience);
    void share_new_code_with_children();
    template <class Step> void for_file_of(Member& member, Step step);
    void sort_by_needs();

    std::list<Member> members_;
    std::vector<tn_plugin*> plugins_;
    std::vector<SharedSealedPlugin> incoming_; // It has the new code, if a child may need that.
};

} // namespace tenon::core
