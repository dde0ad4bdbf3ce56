// Python's one reference to an object, a function or a box of Tenon.
#pragma once

#include <memory>

#include "owned.hpp"

namespace tenon::python {

// A Target is shared by the Python object that stands for a tn_object, and by its bound methods.
// Those do not refer to each other in a cycle, so the reference goes as soon as the last of them
// does.
class Target : public std::enable_shared_from_this<Target> {
public:
    // Keeps release_all() from releasing the object while a call of Tenon uses it.
    class Use {
    public:
        explicit Use(Target& target) : target_(target) {
            if (!target.object()) fail_released();
            ++target.uses_;
        }
        Use(const Use&) = delete;
        Use& operator=(const Use&) = delete;
        ~Use() { --target_.uses_; }

        tn_object* object() const noexcept { return target_.object(); }

    private:
        Target& target_;
    };

    explicit Target(tn_value handle) noexcept;
    ~Target();

    static std::shared_ptr<Target> of(tn_value handle);
    static std::size_t count();

    // Releases every object that no call is using, for the interpreter's exit.
    static void release_all();

    // Returns null after release_all().
    tn_object* object() const noexcept { return reference_.handle(); }
    tn_value value() const noexcept { return reference_.value; }

    // The Python object, which is not retained. It is null while there is none.
    PyObject* wrapper = nullptr;

private:
    [[noreturn]] static void fail_released();

    OwnedValue reference_;
    std::size_t uses_ = 0;
};

} // namespace tenon::python
