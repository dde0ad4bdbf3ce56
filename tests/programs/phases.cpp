// Initialisers from two files, with no list of them anywhere. Prints the order in which they ran.
#include <iostream>

#include <tenon/tenon.hpp>

namespace {

struct Child {};

auto say(const char* word) {
    return [word](const tenon::Runtime& runtime) {
        std::cout << word << (runtime.try_type("t.Child") ? "+ " : " ");
    };
}

} // namespace

TENON_INITIALISER(5, say("late1"));
TENON_EXPORT(tenon::type<Child>("t.Child").extends("t.ParentInC"));
TENON_INITIALISER(-1, say("early"));
TENON_INITIALISER(5, say("late2"));

int main() { // NOLINT(*-exception-escape)
    std::cout << "main ";
    for (int i = 0; i < 2; ++i) {
        const tenon::Runtime runtime;
        runtime.try_type("t.Missing"); // Looks for more initialisers, and must run none again.
        std::cout << runtime.create("t.Child").is("t.ParentInC") << ' ';
    }
    std::cout << "end\n";
}
