// Types with every kind of member, for the command to use. They print what happens to them.
#include <cstdio>
#include <stdexcept>

#include <unistd.h>

#include <tenon/tenon.hpp>

namespace {

enum class Mode { off, eco, full };
TENON_ENUM(Mode, "house.Mode", off, eco, full);

struct Spot {
    double x;
    double y;
};
TENON_STRUCT(Spot, "house.Spot", x, y);

using Rang = tenon::Signal<"rang", void(int times, std::string_view by)>;
using Asked = tenon::Signal<"asked", bool()>;

void say(const std::string& text) {
    std::puts(text.c_str());
    std::fflush(stdout);
}

struct Part {
    Part() {
        if (secure_getenv("HOUSE_TELLS_OF_CREATION")) say("created");
    }

    void start() {
        if (label == "broken") throw std::runtime_error("the fuse has blown");
        const tenon::Ref<> self = tenon::self();
        path = self.path();
        if (talks)
            say("start " + path + " peer=" + self.get<std::string>("peer") +
                " queue=" + self.queue().label());
    }
    void stop() const {
        const tenon::Ref<> self = tenon::self();
        if (talks) say("stop " + path + (self && self.queue().is_current() ? " on its queue" : ""));
        if (label == "stubborn") throw std::runtime_error("it will not stop");
    }
    void set_label(std::string text) {
        if (text == "bad") throw std::invalid_argument("that label is rude");
        label = std::move(text);
    }

    void ring() const { tenon::emit<Rang>(3, label); }
    void hear(int times) const {
        say(path + " hears " + std::to_string(times) +
            (tenon::self().queue().is_current() ? " on its queue" : ""));
    }
    void hear_text(std::string_view text) const { say(path + " hears " + std::string(text)); }
    void count_down() {
        if (level == 0) throw std::runtime_error("lift-off");
        say(std::to_string(level--));
        ring();
    }
    void hang() const {
        say("hanging");
        for (;;) pause();
    }
    // Returns when the standard input has a byte or ends.
    void await_input() const {
        say("waiting");
        char byte = 0;
        if (read(STDIN_FILENO, &byte, 1) >= 0) say("done");
    }
    bool tick() {
        if (level == 0) say("ticking"), level = 1;
        return label != "once";
    }
    std::string show() const {
        const tenon::Ref<> self = tenon::self();
        std::string text;
        for (const char* each : {"label", "watts", "level", "mode", "spot", "steps"})
            text.append(self.get(each).to_string()).append("|");
        return text.erase(text.size() - 1);
    }
    std::string join(const std::vector<std::string>& words, int times, const tenon::Ref<>& other) {
        return std::to_string(words.size() * static_cast<std::size_t>(times)) +
               (other ? other.path() : "");
    }
    void leave() const { tenon::Runtime::current().resolve("/tenon").call("exit", level); }

    bool talks = false;
    std::string label;
    double watts = 0;
    int level = 0;
    Mode mode = Mode::off;
    Spot spot{};
    std::vector<int> steps;
    std::string path;
    TENON_STATE(path);
};

struct Meter {};

} // namespace

TENON_PLUGIN("house", "2.1");
TENON_EXPORT(tenon::type<Part>("house.Part")
                 .description("A part of the house.")
                 .property<&Part::talks>("talks")
                 .property<&Part::label, &Part::set_label>("label")
                 .property<&Part::watts>("watts")
                 .default_value(0.5)
                 .description("What it draws.")
                 .property<&Part::level>("level")
                 .range(0, 300)
                 .property<&Part::mode>("mode")
                 .property<&Part::spot>("spot")
                 .property<&Part::steps>("steps")
                 .property<&Part::show>("summary")
                 .link("peer", "house.Part")
                 .signal<Rang>()
                 .signal<Asked>()
                 .method<&Part::ring>("ring")
                 .method<&Part::hear>("hear")
                 .method<&Part::hear_text>("hear_text")
                 .method<&Part::show>("show")
                 .method<&Part::join>("join")
                 .method<&Part::leave>("leave")
                 .method<&Part::count_down>("count_down")
                 .method<&Part::hang>("hang")
                 .method<&Part::await_input>("await_input")
                 .method<&Part::tick>("tick")
                 .on_start<&Part::start>()
                 .on_stop<&Part::stop>()
                 .reloadable());
TENON_EXPORT(tenon::type<Meter>("house.Meter").singleton());
TENON_EXPORT(tenon::abstract_type<Meter>("house.Fitting"));
