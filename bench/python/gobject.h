// The class of counter.hpp as a GObject. g-ir-scanner reads this header.
#pragma once

#include <glib-object.h>

// NOLINTNEXTLINE: the macro defines names and casts of its own.
G_DECLARE_FINAL_TYPE(BenchCounter, bench_counter, BENCH, COUNTER, GObject)

int bench_counter_add(BenchCounter* self, int a, int b);
