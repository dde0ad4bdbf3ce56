// The plugins that one reload replaces, each with its old and its new generation.
#pragma once

#include <list>
#include <span>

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
        std::optional<Image> image; // It is the new file, until that has been opened.
        Origin origin;
        SharedPtr<Generation> next;

        // These say how far the plugin's own hooks have got.
        bool is_old_torn_down = false;
        bool is_next_set_up = false;
    };

    // Takes the turn at changing each plugin.
    Replacements(std::span<const tn_replacement> wanted, Clock::time_point deadline);

    // Checks the new files, and opens them beside the old code. Only their static initialisers run.
    void open();

    // Once the files are open, a plugin comes after those that it needs.
    auto begin() noexcept { return members_.begin(); }
    auto end() noexcept { return members_.end(); }
    auto begin() const noexcept { return members_.begin(); }
    auto end() const noexcept { return members_.end(); }
    const std::vector<tn_plugin*>& plugins() const noexcept { return plugins_; }
    bool has(std::string_view plugin) const noexcept;

    // Returns true if the old code's teardown must come before the new code's set-up, since one
    // might undo the other.
    bool must_alternate_hooks() const noexcept;

    // These run the plugins' own hooks, behind closed gates and in this order. The old code is not
    // shut down yet if anything will still run it; `keeps_objects` tells whether objects will.
    using GenerationFilter = std::function<bool(const Generation&)>;
    void stop_old() noexcept;
    void shut_down_old(const GenerationFilter& keeps_objects) noexcept;
    void set_up_new();

    // Undoes as much of those three steps as has been done.
    void restore_old(const GenerationFilter& keeps_objects) noexcept;

    // One of these two ends the reload, with the gates open.
    void retire_old() noexcept;
    void reject_new() noexcept;

    // These return texts such as "tally from 1.0 to 1.1", and one that names the files.
    std::string describe_versions() const;
    std::string describe_files() const;

private:
    template <class Step> void for_file_of(Member& member, Step step);
    void sort_by_needs();

    std::list<Member> members_;
    std::vector<tn_plugin*> plugins_;
};

} // namespace tenon::core
