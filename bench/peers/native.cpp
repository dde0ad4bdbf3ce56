#include "native.hpp"

namespace bench::native {

Small::Small() = default;
Small::~Small() = default;
int Small::add(int a, int b) { return a + b; }

Sink::Sink() = default;
Sink::~Sink() = default;
double Sink::glance(const Reading& reading) { return glance_at(reading.sensor, reading.values); }

int add(int a, int b) { return a + b; }

} // namespace bench::native
