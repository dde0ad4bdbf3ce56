#include "native.hpp"

namespace bench::native {

Small::Small() = default;
Small::~Small() = default;
int Small::add(int a, int b) { return a + b; }
int add(int a, int b) { return a + b; }

} // namespace bench::native
