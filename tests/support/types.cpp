#include "support/types.hpp"

#include <mutex>
#include <utility>

namespace test {
namespace {

std::mutex log_mutex;
Log shared_log;

} // namespace

WithRuntime::WithRuntime() { take_log(); }

tenon::Type WithRuntime::add(const std::string& name, const std::vector<tn_member>& members) const {
    const tn_type_desc desc = describe(name.c_str(), members);
    const tn_type* added = nullptr;
    ok(tn_runtime_add_type, runtime.handle(), nullptr, &desc, &added);
    return tenon::Type(added);
}

void WithRuntime::note(const std::string& event) {
    const std::lock_guard lock(log_mutex);
    shared_log.push_back(event);
}

Log WithRuntime::take_log() {
    const std::lock_guard lock(log_mutex);
    return std::exchange(shared_log, {});
}

} // namespace test
