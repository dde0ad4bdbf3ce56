// The C API for adding an interface to a type that is already registered.
#include "base/descriptor.hpp"
#include "export/descriptor.hpp"
#include "lifetime/module.hpp"
#include "type/build.hpp"
#include "type/current_class.hpp"

using namespace tenon::core;

tn_status tn_type_add_interface(const tn_type* type, tn_module* module, const tn_type_desc* desc,
                                tn_error** error) noexcept {
    return guard(error, [&] {
        tn_type_desc named = require_descriptor(desc, "the descriptor");
        named.name = tn_type_name(&require(type, "the type"));
        const std::shared_ptr<const Definition> added = read_descriptor(named, "an addition");
        const Owner& author = owner_of_code(module, nullptr);
        for (std::size_t i = 0; i < named.member_count; ++i) {
            const tn_member& member = element(named.members, named.member_size, i);
            // Called for its side effect: if `module` is null, it keeps the library that contains
            // `member.call` mapped.
            owner_of_code(module, member.call);
            if (member.kind != 0 && member.kind < TN_MEMBER_DESCRIPTION &&
                (member.kind < TN_MEMBER_INTERFACE || member.kind > TN_MEMBER_TABLE_FINI))
                fail(TN_INVALID_ARGUMENT, "member {} does not belong to an interface", i);
        }
        if (added->implementations.size() != 1)
            fail(TN_INVALID_ARGUMENT, "the descriptor must list one interface");

        const tn_quark interface = added->implementations.front().interface;
        explain([&] { return fmt::format("cannot add {} to {}", text_of(interface), named.name); },
                [&] {
                    const Entry entry(enter_class(*type));
                    add_interface(Class::of(entry), added, author);
                });
    });
}
