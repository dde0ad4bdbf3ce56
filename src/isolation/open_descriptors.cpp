#include "isolation/open_descriptors.hpp"

#include <string>

#include <fcntl.h>

#include "base/counted.hpp"
#include "base/platform/file.hpp"

namespace tenon::core {
namespace {

// Only the process's main thread uses this.
struct EarlierDescriptors {
    std::set<int> numbers;
};

} // namespace

void note_descriptors_of_child() {
    immortal<EarlierDescriptors>().numbers.merge(descriptors_of_plugins());
}

// The listing has a descriptor of its own, which is closed by the time that this asks for it.
std::set<int> descriptors_of_plugins() {
    std::set<int> found;
    const auto entries = Directory(File::descriptors_directory()).entries_ending("");
    for (const Directory::Entry& each : entries)
        if (const int number = std::stoi(each.name);
            !immortal<EarlierDescriptors>().numbers.contains(number) && !File::is_owned(number) &&
            fcntl(number, F_GETFD) >= 0)
            found.insert(number);
    return found;
}

} // namespace tenon::core
