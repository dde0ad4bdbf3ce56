// Loads the plugin in argv[1], uses it, reloads it 20 times, unloads it, loads it again and exits.
// The method `use` of its type `User` returns how often that object has been used. With a
// second argument, the plugin is isolated.
#include <iostream>
#include <thread>

#include <tenon/remote.hpp>

namespace {

void use(const tenon::Ref<>& user, int expected) {
    if (const int uses = user.call("use").as<int>(); uses != expected)
        throw std::runtime_error(std::to_string(uses) + " uses instead of " +
                                 std::to_string(expected));
}

} // namespace

int main(int argc, char** argv) try {
    const tenon::Runtime runtime;
    const auto load = [&] {
        return argc > 2 ? tenon::load_isolated(runtime, argv[1]) : runtime.load(argv[1]);
    };
    const tenon::Plugin plugin = load();
    tenon::Ref<> user = runtime.create("User");
    int uses = 0;
    use(user, ++uses);
    try {
        while (uses <= 20) {
            plugin.reload();
            use(user, ++uses);
        }
        std::cout << "20 reloads; ";
    } catch (const tenon::Error& error) {
        std::cout << "refused: " << error.what() << "; ";
        use(user, ++uses);
    }
    user = {};
    std::cout << (plugin.unload().unmapped() ? "is unmapped; " : "stays mapped; ");
    // A library's idle threads may still be spinning, and would crash now if their code had gone.
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    try {
        load();
        use(runtime.create("User"), 1);
        std::cout << "loads again";
    } catch (const tenon::Error& error) {
        std::cout << "refused: " << error.what();
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
