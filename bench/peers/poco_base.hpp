#pragma once

namespace bench::poco {

struct Base {
    virtual ~Base() = default;
};

} // namespace bench::poco
