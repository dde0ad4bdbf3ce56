// Property-based tests, with a fixed seed.
#pragma once

#include <iostream>

#include <rapidcheck.h>

namespace test {

template <class Property> bool check_property(int cases, Property property) {
    rc::detail::TestParams parameters;
    parameters.seed = 20261225;
    parameters.maxSuccess = cases;
    const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters);
    if (!result.template is<rc::detail::SuccessResult>())
        rc::detail::printResultMessage(result, std::cerr);
    return result.template is<rc::detail::SuccessResult>();
}

} // namespace test
