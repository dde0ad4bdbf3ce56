#include "host.h"

#include <array>

#include <tenon/remote.hpp>

#include "meter.hpp"

namespace {

struct Host {
    tenon::Runtime runtime;
    tenon::Plugin plugin;
    std::array<tenon::Ref<shop::Meter>, HOST_OBJECTS> objects;
    std::string heard;
    std::string answer;
};

Host& host() {
    static Host instance;
    return instance;
}

tenon::Ref<shop::Meter>& at(int object) {
    return host().objects.at(static_cast<std::size_t>(object));
}

template <class Question> const char* ask(Question question) {
    try {
        if constexpr (std::is_void_v<decltype(question())>) {
            question();
            host().answer.clear();
        } else {
            host().answer = tenon::Value(question()).to_string();
        }
    } catch (const tenon::Error& error) {
        host().answer = "error " + std::to_string(error.code()) + ": " + error.what();
    }
    return host().answer.c_str();
}

void hear(const tenon::Value& value) { host().heard += value.to_string() + " "; }

} // namespace

const char* host_load(const char* path, bool is_isolated) {
    return ask([&] {
        host().plugin =
            is_isolated ? tenon::load_isolated(host().runtime, path) : host().runtime.load(path);
    });
}
const char* host_reload(const char* path) {
    return ask([&] { return host().plugin.reload(path).moved(); });
}
const char* host_unload() {
    return ask([] { return host().plugin.unload().text(); });
}

const char* host_types(const char* base) {
    return ask([&] {
        std::string names;
        for (const tenon::Type& type : host().runtime.types(base)) names += type.name() + " ";
        return names;
    });
}

const char* host_create(int object, const char* type) {
    return ask([&] { at(object) = host().runtime.create<shop::Meter>(type); });
}

const char* host_release(int object) {
    return ask([&] {
        const tenon::Weak weak = at(object);
        at(object).reset();
        return static_cast<bool>(weak.lock());
    });
}

const char* host_is(int object, const char* type) {
    return ask([&] { return at(object).is(type); });
}

const char* host_members(int object) {
    return ask([&] {
        std::string lines;
        for (const tenon::MemberInfo& each : at(object).members())
            lines += each.origin + "." + each.name + " " + each.signature + "; ";
        return lines;
    });
}

const char* host_add(int object, int64_t times) {
    return ask([&] { return at(object)->add(times); });
}
const char* host_describe(int object) {
    return ask([&] { return at(object)->describe(); });
}
const char* host_call(int object, const char* method, double argument) {
    return ask([&] { return at(object).call(method, argument); });
}
const char* host_get(int object, const char* property) {
    return ask([&] { return at(object).get(property); });
}
const char* host_set(int object, const char* property, const char* text) {
    return ask([&] { at(object).set_text(property, text); });
}

const char* host_attach(int object, const char* name) {
    return ask([&] {
        host().runtime.root().add_child(name, at(object));
        return at(object).path();
    });
}

const char* host_unparent(int object) {
    return ask([&] { at(object).unparent(); });
}

const char* host_connect(int object, const char* signal) {
    return ask([&, name = std::string_view(signal)] {
        if (name == "notify")
            at(object).connect<tenon::Notify>(hear).detach();
        else if (name == "changed")
            at(object).connect<shop::Changed>(hear).detach();
        else
            at(object)
                .connect<shop::Allow>(
                    [](std::int64_t total) { return hear(total), total % 2 == 0; })
                .detach();
    });
}

const char* host_heard() {
    return ask([] { return std::exchange(host().heard, {}); });
}
