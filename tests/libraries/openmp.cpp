#include <tenon/tenon.hpp>

namespace {

struct User {
    int use() {
        int total = 0;
#pragma omp parallel for num_threads(2) reduction(+ : total)
        for (int i = 0; i < 100; ++i) total += i;
        return uses += total / 4950;
    }

    int uses = 0;
};

} // namespace

TENON_PLUGIN("openmp", "1");
TENON_CLEANS_UP();
TENON_EXPORT(tenon::type<User>("User").method<&User::use>("use").reloadable());
