// What most tests need.
#pragma once

#include <functional>
#include <ostream>
#include <string>

#include <gmock/gmock.h>
#include <tenon/tenon.hpp>

namespace test {

// The path of the test plugin lib<name>.so.
std::string plugin_path(const std::string& name);

// What the kernel says, not Tenon: how many private copies of files with this name are mapped.
std::size_t mapped_copies(const std::string& name);

testing::AssertionResult fails_with(tn_status code, std::string_view message,
                                    const std::function<void()>& action);

} // namespace test

// The statement must throw a tenon::Error with this code, whose message contains this text.
#define EXPECT_FAILS(code, message, ...) \
    EXPECT_TRUE(::test::fails_with(code, message, [&] { __VA_ARGS__; }))
