#include "export/records.hpp"

#include <cstring>

#include <tenon/detail/kinds.h>

#include "base/counted.hpp"
#include "base/failure.hpp"
#include "base/hash_index.hpp"

namespace tenon::core {
namespace {

constexpr std::string_view member_kinds[] = {TN_DETAIL_KIND_NAMES};
static_assert(std::size(member_kinds) == TN_MEMBER_COMPLETE + 1);

struct MemberKinds {
    MemberKinds() : all(std::begin(member_kinds), std::end(member_kinds)) {
        for (const Named& each : all) index.insert(each);
    }

    const std::vector<Named> all;
    HashIndex<const Named> index;
};

} // namespace

void split_records(std::string_view text, std::vector<tn_record>& records) {
    const char* at = text.data();
    const char* const end = at + text.size();
    const auto field = [&] {
        if (at == end || end[-1] != '\0') fail(TN_BAD_FILE, "its manifest is cut short");
        return std::exchange(at, *at ? at + std::strlen(at) + 1 : at + 1);
    };
    while (at != end) records.push_back({field(), field(), field()});
}

std::uint32_t member_kind_named(std::string_view kind) {
    const MemberKinds& kinds = immortal<const MemberKinds>();
    const Named* const found = find_named(kinds.index, kind);
    return static_cast<std::uint32_t>(found ? found - kinds.all.data() : std::ssize(kinds.all));
}

std::string_view name_of_member_kind(tn_member_kind kind) noexcept { return member_kinds[kind]; }

} // namespace tenon::core
