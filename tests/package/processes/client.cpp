#include <iostream>

#include <tenon/remote.hpp>

#include "../contract/counter.hpp"

int main() { // NOLINT(*-exception-escape)
    tenon::Runtime runtime;
    const tenon::Remote server = tenon::connect(runtime, "unix:app.socket");
    const tenon::Ref<demo::Counter> counter = server.resolve("/counter").as<demo::Counter>();
    counter->add(5);
    std::cout << counter->describe() << '\n';
}
