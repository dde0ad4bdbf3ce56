// A plugin is a name, the generation of code that now serves it, and older generations that are
// still mapped. This file keeps one plugin's state, whereas loader.cpp decides what to load.
#pragma once

#include <atomic>
#include <optional>

#include "gate/turn.hpp"
#include "plugin/generations.hpp"
#include "plugin/holds.hpp"

// A plugin belongs to its runtime, and a handle to it is a reference to that runtime. It stays
// loaded while it has a claim: a load that has not been undone, or another plugin that needs it.
struct tn_plugin {
    using Generation = tenon::core::Generation;
    using GenerationPtr = tenon::core::SharedPtr<Generation>;
    using Origin = tenon::core::Origin;

    // Another plugin that needs this one, and the versions that it accepts.
    struct Dependent {
        tn_plugin* plugin;
        tenon::core::VersionRange versions;
    };
    using Dependents = std::list<Dependent>;

    struct Claim {
        enum class Kind : std::uint8_t {
            Load,      // The claim counts as one load, which one unload undoes.
            OnDemand,  // A type or helper was used. Counts as a load only if there is none yet.
            Dependency // The plugin `dependent` needs this one, until drop_dependent() is called.
        };

        Kind kind = Kind::Load;
        // The claim fails unless the loaded code's version is in this range.
        tenon::core::VersionRange versions{};
        std::optional<tenon::core::FileStamp> file{}; // If set, the code must be from this file.
        bool must_stay_mapped = false; // If true, the code must have been loaded so as to stay.
        bool is_isolated = false;      // If `file` is set, this must be true of the loaded code.
        tn_plugin* dependent = nullptr;
        // True if `dependent` is being reloaded together with this plugin. `versions` then applies
        // only to this plugin's new version, and not to the loaded one.
        bool is_for_new_code = false;
        // A successful claim of the kind Dependency sets this. Pass it to drop_dependent().
        Dependents::iterator position{};
    };

    // Holds the right to load, reload or unload the plugin until the end of a scope. It is a Turn
    // and not a lock, because the plugin's code and the dynamic linker run meanwhile, and may ask
    // to change the plugin again. Fails instead of waiting if the wait could deadlock.
    class Change {
    public:
        explicit Change(tn_plugin& plugin,
                        tenon::core::Clock::time_point deadline = tenon::core::never);
        Change(const Change&) = delete;
        Change& operator=(const Change&) = delete;
        ~Change();

    private:
        tn_plugin& plugin_;
        std::optional<tenon::core::Turn> turn_;
    };

    tn_plugin(tn_runtime& of, std::string_view named) : runtime(of), name(named) {}

    // If the plugin is loaded, records `claim` as one more reason to keep it loaded, and otherwise
    // returns false. This does not wait for a load or reload to end, so even a call that a reload
    // is waiting for can use it.
    bool try_claim(Claim& claim);

    // Loads the plugin from `image`, its checked file, unless another thread has loaded it first.
    // In either case, records `claim` as a reason to keep the plugin loaded.
    void load(tenon::core::Image image, tenon::core::Dependencies dependencies, Claim& claim);

    // unload() and undo_load() each drop one load, and drop_dependent() drops another plugin's
    // claim. If no claim is left, they unload this plugin.
    std::unique_ptr<tn_report> unload();
    void undo_load() noexcept;
    void drop_dependent(Dependents::iterator position) noexcept;

    // Ignores every claim from now on, and so unloads the plugin. If another call is changing the
    // plugin, that call unloads it as it ends. The plugins that need this one are closed first,
    // since their stop hooks may use it.
    void close() noexcept;

    // The caller must hold a Change on this plugin while it calls expect_version(),
    // forget_expected_version(), publish() or make_current().

    // Records that a reload to `version` has begun, so that any new claim whose range excludes that
    // version fails. Fails if a plugin that needs this one does not accept the version, unless that
    // plugin is in `together`, the plugins that are replaced in the same reload.
    void expect_version(const std::string& version, const std::vector<tn_plugin*>& together);
    void forget_expected_version() noexcept;

    // Makes look-ups of the plugin's types and helpers find those of the generation `incoming`. If
    // `incoming` is null, withdraws them.
    void publish(const Generation* incoming) const noexcept;

    // Makes `next`, which may be null, the current generation, and retires the previous one.
    // `origin` is the version and file of `next`. The caller copies it beforehand, because copying
    // can throw and this function must not.
    void make_current(GenerationPtr next, Origin origin = {}) noexcept;

    // These get and set the version and file that the catalogue has found for this plugin, if any.
    // set_offer() returns the previous value.
    std::optional<Origin> offer() const;
    std::optional<Origin> set_offer(std::optional<Origin> origin);

    // These record and return the isolated plugins whose processes have ever asked for this
    // plugin's code. That is no claim, since such a process has a copy of its own.
    void add_isolated_user(tn_plugin& user);
    std::vector<tn_plugin*> isolated_users() const;

    GenerationPtr current() const noexcept; // Returns null unless the plugin is loaded.
    bool is_loaded() const noexcept;
    std::uint64_t revision() const noexcept { return revision_; }
    Origin origin() const;
    std::unique_ptr<tn_report> holders();

    tn_runtime& runtime;
    const std::string name;
    tenon::core::Generations generations;
    tenon::core::Holds holds;

private:
    void make_claim(Claim& claim) TENON_REQUIRES(mutex_);
    bool drop_load(bool is_changing, std::vector<tenon::core::Holder>& remaining);
    std::vector<tenon::core::Holder> claims(std::size_t loads) const TENON_REQUIRES(mutex_);
    tn_plugin* unclosed_dependent() const noexcept;

    bool is_unwanted() const noexcept TENON_REQUIRES(mutex_);
    void unload_if_unwanted() noexcept;
    void try_unload_if_unwanted() noexcept;

    tenon::core::Turnstile changing_;
    std::atomic<bool> is_closing_ = false;

    mutable tenon::core::Mutex mutex_;
    // The generation that serves the plugin now. Only a thread that holds a Turn at `changing_`, as
    // a Change does, replaces it.
    GenerationPtr current_ TENON_GUARDED_BY(mutex_);
    std::atomic<std::uint64_t> revision_ = 0; // Counts the changes of `current_`.
    bool is_loaded_ TENON_GUARDED_BY(mutex_) = false;
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
    std::size_t loads_ TENON_GUARDED_BY(mutex_) = 0;
    Dependents dependents_ TENON_GUARDED_BY(mutex_);
    std::vector<tn_plugin*> isolated_users_ TENON_GUARDED_BY(mutex_);
    std::optional<std::string> expected_version_ TENON_GUARDED_BY(mutex_);
    std::optional<Origin> offer_ TENON_GUARDED_BY(mutex_);
    Origin last_loaded_ TENON_GUARDED_BY(mutex_);
};
