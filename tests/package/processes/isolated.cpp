// Run beside the plugins. Prints isolated.expected.
#include <iostream>

#include <tenon/remote.hpp>

#include "../contract/counter.hpp"

int main() { // NOLINT(*-exception-escape)
    tenon::Runtime runtime;
    const tenon::Plugin plugin =
        tenon::load_isolated(runtime, "libfragile1.so"); // The one changed line.
    const auto counter = runtime.create<demo::Counter>("demo.Fragile");
    counter->add(40);

    try {
        plugin.reload("libfragile3.so");
    } catch (const tenon::Error& error) {
        std::cerr << error.what() << '\n'; // Contains "SIGSEGV".
        std::cout << "refused; " << counter->describe() << '\n';
    }

    plugin.reload("libfragile2.so");
    counter->add(2);
    std::cout << counter->describe() << '\n';

    try {
        counter.call("crash");
    } catch (const tenon::Error&) {
        std::cout << "the host lives\n";
    }
    std::cout << runtime.create<demo::Counter>("demo.Fragile")->describe() << '\n';
}
