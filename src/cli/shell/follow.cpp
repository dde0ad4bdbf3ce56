#include "cli/shell/follow.hpp"

#include "cli/common/members.hpp"
#include "cli/common/output.hpp"

namespace tenon::cli {
namespace {

struct Printer {
    std::string name;
    std::size_t arity;
};

tn_value print_emission(tn_fn /*call*/, void* context, const tn_value* arguments) noexcept {
    try {
        const Printer& printer = *static_cast<const Printer*>(context);
        std::string line = printer.name;
        for (std::size_t i = 0; i < printer.arity; ++i) {
            tn_value copy{};
            checked(tn_value_copy, arguments[i], &copy);
            (line += ' ') += Value::adopt(copy).to_text();
        }
        print_line(printable(line));
    } catch (...) {
        detail::raise_current_exception();
    }
    return tn_value_none();
}

} // namespace

Follower follow(const Ref<>& object, const std::string& signal, const std::string& detail,
                const Queue& queue) {
    const Shape shape =
        Shape::parse(Members(object).require(Members::Kind::Signal, signal).signature);
    auto printer =
        std::make_unique<Printer>(Printer{object.path() + '.' + signal, shape.size() - 1});
    const tn_function_desc function{sizeof function,
                                    shape.handle(),
                                    TN_FUNCTION_DETACHED,
                                    nullptr,
                                    print_emission,
                                    printer.get(),
                                    [](void* context) { delete static_cast<Printer*>(context); }};
    tn_object* made = nullptr;
    checked(tn_function_new, &tn_this_module, &function, &made);
    std::ignore = printer.release();
    const detail::Handle handler(made);
    const tn_connection_desc desc{sizeof desc, signal.c_str(), detail.c_str(), TN_CONNECT_QUEUED,
                                  made,        nullptr,        queue.handle()};
    tn_connection* connection = nullptr;
    checked(tn_object_connect, object.handle(), &desc, &connection);
    return {connection, [](tn_connection* ending) {
                tn_connection_disconnect(ending);
                tn_connection_release(ending);
            }};
}

} // namespace tenon::cli
