#include "plugin/standard_streams.hpp"

#include <cstring>
#include <iostream>

namespace tenon::core {
namespace {

// The first word of a stream or of a stream buffer points to the virtual table of its class.
bool depends_on(const void* object, const linker::Extent& library) noexcept {
    if (!object) return false;
    std::uintptr_t table = 0;
    std::memcpy(&table, object, sizeof table);
    return library.contains(reinterpret_cast<std::uintptr_t>(object)) || library.contains(table);
}

template <class Stream>
bool is_tied_into(const Stream& stream, const linker::Extent& library) noexcept {
    const auto* const tied = stream.tie();
    return tied && (depends_on(tied, library) || depends_on(tied->rdbuf(), library));
}

} // namespace

bool standard_streams_lead_into(const linker::Extent& library) noexcept {
    const auto any = [&](const auto&... each) { return (is_tied_into(each, library) || ...); };
    return any(std::cin, std::cout, std::cerr, std::clog, std::wcin, std::wcout, std::wcerr,
               std::wclog);
}

} // namespace tenon::core
