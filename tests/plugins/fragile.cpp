// A class with every sort of member, whose code asks the journal at each step of a reload whether
// it should fail. It is exported three times, since its hooks decide whether a reload moves its
// members or copies them.
#include <deque>
#include <map>
#include <stdexcept>

#include <tenon/tenon.hpp>

#include "journal.h"

namespace {

using namespace std::chrono_literals;
using Poked = tenon::Signal<"poked", void()>;
using Heard = tenon::Signal<"heard", void(int version)>;

template <class Old, class New> using Edited = std::conditional_t<VERSION == 1, Old, New>;

void step(const char* name) {
    if (!journal(name)) throw std::runtime_error(std::string("no ") + name);
}

class Celsius {
public:
    explicit Celsius(int degrees = 0) : degrees_(degrees) {}
    int degrees() const { return degrees_; }

private:
    int degrees_;
};

} // namespace

template <> struct tenon::Representation<Celsius> {
    static int pack(const Celsius& value) {
        step("pack");
        return value.degrees();
    }
    static Celsius unpack(int degrees) {
        step("unpack");
        return Celsius(degrees);
    }
};

namespace {

std::vector<int> seeds;
Edited<int, std::int64_t> filled = 0;
std::vector<char> arena(16);
std::vector<Celsius> extremes;
TENON_STATIC(seeds, filled, TENON_KEEP(arena), extremes);

struct Entry {
#if VERSION == 2
    std::string note = "new";
#endif
    Edited<int, std::int64_t> count = 0;
};

class Part {
public:
    Part() { step("construct"); }

    void connect() {
        connection_ = tenon::self().connect("poked", tenon::self(), "hear");
        timer_ = tenon::Source::timer(tenon::Runtime::current().global_queue(), 1h);
        timer_.on_event<&Part::hear>();
        timer_.activate();
    }
    void hear() const { tenon::emit<Heard>(VERSION); }
    void ring() const { timer_.set_timer(0s); }

    void fill(int seed) {
        samples_ = {seed, seed + 1};
        entries_["first"].count = seed + 2;
        entries_["a key that is too long to lie inside a string"].count = seed + 3;
        readings_ = {Celsius(seed + 4), Celsius(seed + 5)};
        buffer_.assign(8, static_cast<char>('a' + seed));
        level_ = seed + 6;
        seeds.push_back(seed);
        extremes = {Celsius(seed)};
        ++filled;
    }

    // This does not use Tenon, so that it cannot share a fault with the reload.
    std::string describe() const {
        std::string text(buffer_.begin(), buffer_.end());
        const auto add = [&](auto number) { text += ' ' + std::to_string(number); };
        for (const int each : samples_) add(each);
        for (const auto& [key, entry] : entries_) text += ' ' + key, add(entry.count);
        for (const Celsius& each : readings_) add(each.degrees());
        for (const int each : seeds) add(each);
        for (const Celsius& each : extremes) add(each.degrees());
        add(level_);
        add(small);
        add(filled);
        add(reinterpret_cast<std::uintptr_t>(buffer_.data()));
        add(reinterpret_cast<std::uintptr_t>(arena.data()));
        return text;
    }
    int marks() const { return static_cast<int>(marks_.size()); }
    std::uintptr_t samples_address() const {
        return reinterpret_cast<std::uintptr_t>(samples_.data());
    }

    int get_level() const { return level_; }
    void set_level(int level) {
        step("set");
        level_ = level;
    }

    // The new code's hooks change a carried member, which a failed reload must not let through.
    void start() {
        if (VERSION == 2) marks_.push_back(1);
        step("start");
    }
    void stop() const { step("stop"); }
    void save(tenon::Saved& saved) const {
        step("save");
        saved.put("mark", 1);
    }
    void restore(tenon::Saved& saved) {
        marks_.push_back(saved.take<int>("mark").value_or(0));
        step("restore");
    }

    Edited<int, std::int8_t> small = 0;

private:
    std::vector<int> samples_;
    std::vector<int> marks_;
    std::map<std::string, Entry> entries_;
    Edited<std::vector<Celsius>, std::deque<Celsius>> readings_;
    std::vector<char> buffer_;
    int level_ = 0;
    tenon::Connection connection_;
    tenon::Source timer_;
    TENON_STATE(small, samples_, marks_, entries_, readings_, TENON_KEEP(buffer_), level_,
                connection_, timer_);
};

constexpr auto part(const char* name) {
    return tenon::type<Part>(name)
        .signal<Poked>()
        .signal<Heard>()
        .method<&Part::hear>("hear")
        .method<&Part::ring>("ring")
        .method<&Part::fill>("fill")
        .method<&Part::describe>("describe")
        .method<&Part::marks>("marks")
        .method<&Part::samples_address>("samples_address")
        .property<&Part::small>("small")
        .property<&Part::get_level, &Part::set_level>("level")
        .stored()
        .on_post_init<&Part::connect>()
        .reloadable();
}

} // namespace

TENON_PLUGIN("fragile", VERSION == 1 ? "1" : "2");
TENON_PLUGIN_INIT([] { step("init"); });
TENON_EXPORT(part("fragile.Plain"));
TENON_EXPORT(part("fragile.Started").on_start<&Part::start>().on_stop<&Part::stop>());
TENON_EXPORT(part("fragile.Restored").on_save<&Part::save>().on_restore<&Part::restore>());
