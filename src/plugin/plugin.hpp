// A plugin is a name, the generation of code that now serves it, and older generations that are
// still mapped. This has one plugin's state; loader.cpp decides what to load.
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
            Load,      // It counts one load, which one unload undoes.
            OnDemand,  // It counts one load, unless the plugin already has any.
            Dependency // It adds `dependent`, until drop_dependent() is called.
        };

        Kind kind = Kind::Load;
        tenon::core::VersionRange versions{};         // The loaded code's version must be in it.
        std::optional<tenon::core::FileStamp> file{}; // If set, the code must be from this file.
        tn_plugin* dependent = nullptr;
        bool is_for_new_code = false; // The dependent is being reloaded together with this plugin.
        Dependents::iterator position{}; // A claim that succeeds sets it, for drop_dependent().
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

    // Makes the claim if the plugin is loaded, and otherwise returns false. It does not wait for a
    // change to end, so even a call that a reload is waiting for can make a claim.
    bool try_claim(Claim& claim);

    // Loads the image, unless another thread has loaded the plugin first, and makes the claim.
    void load(tenon::core::Image image, tenon::core::Dependencies dependencies, Claim& claim);

    // These three give up a claim, and unload the plugin if that was the last.
    std::unique_ptr<tn_report> unload();
    void undo_load() noexcept;
    void drop_dependent(Dependents::iterator position) noexcept;

    // Ignores every claim from now on, and so unloads the plugin. If another call is changing the
    // plugin, that call unloads it as it ends. The plugins that need this one are closed first,
    // since their stop hooks may use it.
    void close() noexcept;

    // The caller must hold a Change on this plugin while it calls expect_version(),
    // forget_expected_version(), publish() or make_current().

    // Says that a reload to this version has begun, so that no new claim may exclude the version.
    // Fails if a plugin that needs this one does not accept it, unless that plugin is among those
    // that are reloaded `together` with this one.
    void expect_version(const std::string& version, const std::vector<tn_plugin*>& together);
    void forget_expected_version() noexcept;

    // Makes the plugin's type and helper names lead to `incoming`, which may be null.
    void publish(const Generation* incoming) const noexcept;

    // Makes `next` the current generation, and retires the one that was. `origin` is a copy of the
    // origin of `next`, which the caller has made beforehand because copying can fail.
    void make_current(GenerationPtr next, Origin origin = {}) noexcept;

    // These get and set the plugin's entry in the catalogue. Setting it returns the previous entry.
    std::optional<Origin> offer() const;
    std::optional<Origin> set_offer(std::optional<Origin> origin);

    GenerationPtr current() const noexcept; // It is null unless the plugin is loaded.
    bool is_loaded() const noexcept;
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
    GenerationPtr current_ TENON_GUARDED_BY(mutex_); // It changes only during a Change.
    bool is_loaded_ TENON_GUARDED_BY(mutex_) = false;
    bool is_closed_ TENON_GUARDED_BY(mutex_) = false;
    std::size_t loads_ TENON_GUARDED_BY(mutex_) = 0;
    Dependents dependents_ TENON_GUARDED_BY(mutex_);
    std::optional<std::string> expected_version_ TENON_GUARDED_BY(mutex_);
    std::optional<Origin> offer_ TENON_GUARDED_BY(mutex_);
    Origin last_loaded_ TENON_GUARDED_BY(mutex_);
};
