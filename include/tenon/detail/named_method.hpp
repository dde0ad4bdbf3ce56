// Turns a pointer to a C++ method into a tn_method_desc, with which an event source or a delayed
// call finds that method again after each reload.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <tenon/detail/members.hpp>
#include <tenon/source.h>

namespace tenon::detail {

// Returns the compiler's text for this function's signature, which contains the method's name. GCC
// and Clang both end that text with "Method = &Class::name]".
template <auto Method> TN_HIDDEN constexpr const char* spell_method() noexcept {
    return __PRETTY_FUNCTION__;
}

template <auto Method> class TN_HIDDEN NamedMethod {
    static_assert(MethodPointer<decltype(Method)>,
                  "tenon: give a pointer to a method, as in <&Sensor::tick>");
    using Class = typename MethodTraits<decltype(Method)>::Class;
    static_assert(
        std::is_invocable_v<decltype(Method), Class&> ||
            std::is_same_v<typename MethodTraits<decltype(Method)>::Signature,
                           typename MethodTraits<decltype(Method)>::Result(std::uint64_t)>,
        "tenon: a method that a source calls takes nothing, or a std::uint64_t");

public:
    explicit NamedMethod(tn_object* object) {
        const std::string_view spelled = spell_method<Method>();
        const std::size_t start = spelled.rfind("::") + 2;
        name_ = spelled.substr(start, spelled.find_first_of("];", start) - start);
        desc = {sizeof desc, object, name_.c_str(),
                code(static_cast<typename MethodTraits<decltype(Method)>::Signature*>(nullptr))};
    }
    NamedMethod(const NamedMethod&) = delete;
    NamedMethod& operator=(const NamedMethod&) = delete;
    ~NamedMethod() = default;

    tn_method_desc desc{};

private:
    // Returns the C thunk that TypeBuilder::method<Method>() registers for this method. The runtime
    // recognises the method by that address.
    template <class R, class... A> static tn_fn code(R (*)(A...)) noexcept {
        return reinterpret_cast<tn_fn>(&thunk<CallMember<Class, Method>, R, A...>);
    }

    std::string name_;
};

} // namespace tenon::detail
