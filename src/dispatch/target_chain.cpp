#include "dispatch/target_chain.hpp"

#include <array>

#include "base/limits.hpp"

namespace tenon::core::target_chain {

constinit Mutex mutex;

namespace {

// The height of a queue is the number of queues in the longest chain of targets that ends at it,
// including the queue itself. Any other dispatch object has height zero.
struct ChainHeights final : DispatchAttachment {
    static constexpr Key key = Key::ChainHeights;

    // Element h counts the queues of height h that target this queue. Element 0 is never read.
    std::array<std::uint32_t, limits::target_depth + 1> children TENON_GUARDED_BY(mutex) = {};
};

std::size_t height_of(const Dispatchable& object) noexcept TENON_REQUIRES(mutex) {
    if (object.type_code() != TN_DISPATCH_QUEUE) return 0;
    const auto* const heights = object.find_attachment<ChainHeights>();
    std::size_t tallest = heights ? limits::target_depth : 0;
    while (tallest > 0 && heights->children[tallest] == 0) --tallest;
    return tallest + 1;
}

// Records in the target of `object` that the height of `object` has changed from `before` to
// `after`. If that changes the target's own height, updates the target's target too, and so on.
void change_height(const Dispatchable& object, std::size_t before, std::size_t after) noexcept
    TENON_REQUIRES(mutex) {
    for (const Dispatchable* each = object.target(); each && before != after;
         each = each->target()) {
        const std::size_t own_before = height_of(*each);
        auto* const heights = each->find_attachment<ChainHeights>();
        --heights->children[before];
        ++heights->children[after];
        before = own_before;
        after = height_of(*each);
    }
}

} // namespace

void prepare(Dispatchable& target) { target.attachment<ChainHeights>(); }

void check(const Dispatchable& object, const Dispatchable& target) {
    std::size_t length = height_of(object);
    for (const Dispatchable* each = &target; each; each = each->target(), ++length)
        if (each == &object)
            fail(TN_INVALID_ARGUMENT, "{} cannot target {}: that would make a cycle", object.name(),
                 target.name());
    if (length > limits::target_depth)
        fail(TN_LIMIT, "a chain of targets has {} queues at most", limits::target_depth);
}

void link(const Dispatchable& object) noexcept { change_height(object, 0, height_of(object)); }

void unlink(const Dispatchable& object) noexcept { change_height(object, height_of(object), 0); }

} // namespace tenon::core::target_chain
