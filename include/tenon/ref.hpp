// The handles to an object: Ref, which owns it, Borrowed, which does not, and Weak.
#pragma once

#include <cstddef>
#include <utility>

#include <tenon/detail/binding.hpp>
#include <tenon/object.hpp>

namespace tenon {

template <template <class> class Handle, class I> class Bound;

// Makes many calls of one object, at less cost for each; `ref.enter()` gives one. It keeps the
// object alive. Its whole life counts as one running call, so all its calls see one version of the
// code. A reload waits until it has gone, and is refused if this same thread asks for it. Destroy
// it on the thread that made it. To keep a whole plugin at one version, use Plugin::hold().
template <class I> class [[nodiscard]] Entered {
public:
    Entered(const Entered&) = delete;
    Entered& operator=(const Entered&) = delete;
    TN_INLINE ~Entered() {
        tn_leave(frame_); // Each call has taken its own error.
        tn_object_release(object_);
    }

    // Calls a method of the interface, as a Ref does.
    TN_INLINE auto operator->() const {
        if (!frame_) __builtin_unreachable(); // This spares each call a test.
        return detail::ProxyHolder<I>(object_, slots_, frame_);
    }

private:
    template <template <class> class, class> friend class Bound;

    TN_INLINE Entered(tn_object* object, const tn_slot* bound)
        : frame_(detail::enter(object)), object_(tn_object_retain(object)), slots_(bound) {
        tn_detail_note_code(frame_, 0);
        tn_detail_set_mark(frame_, TN_DETAIL_IDLE_MARK);
    }

    tn_frame* const frame_;
    tn_object* const object_;
    const tn_slot* const slots_;
};

// The common base of Ref<I> and Borrowed<I>: an object together with its methods for the interface
// I, unless I is void. Handle is Ref or Borrowed, and a cast returns the same kind of handle.
template <template <class> class Handle, class I> class Bound : public Object {
public:
    // Calls a method of the interface. The call runs on this thread, whatever the object's queue,
    // and waits while the plugin is being reloaded. An exception from the method arrives as an
    // Error.
    TN_INLINE auto operator->() const
        requires(!std::is_void_v<I>)
    {
        return detail::ProxyHolder<I>(require(), slots_);
    }

    // Enters the object once for a loop of calls. It waits while the plugin is being reloaded, and
    // throws if the handle is null.
    TN_INLINE Entered<I> enter() const
        requires(!std::is_void_v<I>)
    {
        return {require(), slots_};
    }

    // Returns true if the object has an optional method: `ref.has<&Counter::reset>()`.
    template <auto Method> bool has() const {
        constexpr std::size_t index = detail::MethodsOf<I>::template index_of<Method>();
        tn_frame* const frame = detail::enter(require());
        const bool present = slots_[index].call != nullptr;
        tn_leave(frame);
        return present;
    }

    // These cast to an interface or a type, and return null for a null handle. A failed cast throws
    // an Error that names the object's type, the target and the caller's line.
    template <class Other> TN_INLINE Handle<Other> as(detail::CallSite site = {}) const {
        return Handle<Other>::share(object_, detail::bind<Other>(object_, site));
    }
    TN_INLINE Handle<I> as(const Type& target, detail::CallSite site = {}) const {
        if (TN_UNLIKELY(!is(target) && object_))
            detail::throw_bad_cast(object_, tn_type_name(target.handle()), site);
        return Handle<I>::share(object_, slots_);
    }
    Handle<I> as(detail::Name target, detail::CallSite site = {}) const {
        if (!is(target) && object_) detail::throw_bad_cast(object_, target.c_str(), site);
        return Handle<I>::share(object_, slots_);
    }

    // These cast as as() does, but return null if the cast fails. A cast to an interface still
    // throws if the object implements a version of that interface that does not match the caller's.
    template <class Other> TN_INLINE Handle<Other> try_as() const {
        const tn_slot* const bound = detail::try_bind<Other>(object_);
        return Handle<Other>::share(bound || std::is_void_v<Other> ? object_ : nullptr, bound);
    }
    TN_INLINE Handle<I> try_as(const Type& target) const noexcept {
        return Handle<I>::share(tn_object_cast(object_, target.handle()), slots_);
    }
    Handle<I> try_as(detail::Name target) const noexcept {
        return Handle<I>::share(tn_object_cast_named(object_, target.c_str()), slots_);
    }

    // Makes a handle from a pointer of the C API. A Ref adds a reference, and a Borrowed does not.
    // Throws if the object is not an I.
    static Handle<I> share(tn_object* object) {
        return Handle<I>::share(object, detail::bind<I>(object));
    }

protected:
    template <template <class> class, class> friend class Bound;
    template <class> friend class Ref;
    template <class> friend class Borrowed;
    template <class> friend class Weak;

    Bound() = default;
    Bound(tn_object* object, const tn_slot* bound) noexcept : Object(object), slots_(bound) {}

    const tn_slot* slots_ = nullptr;
};

// A handle that does not keep its object alive, and is as cheap to copy and cast as a pointer. Like
// std::string_view, it is for parameters and locals, and must not outlive the Ref that it came
// from.
//
// You may pass a temporary Ref to a function that takes a Borrowed. Assigning a temporary Ref to a
// Borrowed, or constructing a Borrowed from it explicitly, does not compile. C++ cannot tell
// `Borrowed<> b = make_ref();` from passing an argument, so that mistake gets a warning at most.
template <class I = void> class Borrowed : public Bound<Borrowed, I> {
    using Base = Bound<Borrowed, I>;

public:
    Borrowed() = default;
    Borrowed(std::nullptr_t) noexcept {}
    template <class Other>
        requires(std::is_void_v<I> || std::is_same_v<I, Other>)
    Borrowed(const Bound<Borrowed, Other>& other) noexcept : Base(other.handle(), other.slots_) {}

    template <class Other>
        requires(std::is_void_v<I> || std::is_same_v<I, Other>)
    Borrowed(const Bound<Ref, Other>& owner TN_DETAIL_LIFETIMEBOUND) noexcept
        : Base(owner.handle(), owner.slots_) {}

#if !defined(__clang__) && __GNUC__ == 12 && defined(__OPTIMIZE__)
    // This overload makes GCC 12 believe that the Borrowed may point at the temporary Ref, so that
    // -Wdangling-pointer reports a use after the Ref is destroyed. The branch is never taken.
    template <class Other>
        requires(std::is_void_v<I> || std::is_same_v<I, Other>)
    TN_INLINE Borrowed(const Bound<Ref, Other>&& temporary) noexcept
        : Base(temporary.handle(), temporary.slots_) {
        bool never = false;
        __asm__("" : "+r"(never));
        if (TN_UNLIKELY(never))
            this->object_ =
                static_cast<tn_object*>(const_cast<void*>(static_cast<const void*>(&temporary)));
    }
#endif

    // Rejects a temporary Ref in `Borrowed<> b(...)`, a member's initialiser or emplace(). Passing
    // an argument never selects this constructor, because it is explicit.
    template <class Other>
        requires(std::is_void_v<I> || std::is_same_v<I, Other>)
    explicit Borrowed(const Ref<Other>&&) noexcept {
        static_assert(sizeof(Ref<Other>) == 0,
                      "tenon: a Borrowed would outlive this temporary Ref; keep the Ref instead");
    }

    // Rejects the assignment of a temporary Ref.
    template <class Other>
        requires(std::is_void_v<I> || std::is_same_v<I, Other>)
    Borrowed& operator=(const Ref<Other>&&) noexcept {
        static_assert(sizeof(Ref<Other>) == 0,
                      "tenon: a Borrowed would outlive this temporary Ref; keep the Ref instead");
        return *this;
    }

    // Makes a handle from a pointer of the C API, without adding a reference. Throws if the object
    // is not an I.
    static Borrowed share(tn_object* object TN_DETAIL_LIFETIMEBOUND) { return Base::share(object); }

private:
    template <template <class> class, class> friend class Bound;

    static Borrowed share(tn_object* object, const tn_slot* bound) noexcept {
        Borrowed made;
        made.object_ = object;
        made.slots_ = bound;
        return made;
    }
};

// A counted reference to an object. It keeps the object's code mapped, and stays valid when a
// reload replaces that code. As with std::shared_ptr, threads may share a Ref as long as none of
// them changes it. Destroying the last reference runs the object's stop hooks and destructor on
// that thread.
template <class I> class Ref : public Bound<Ref, I> {
    using Base = Bound<Ref, I>;

public:
    Ref() = default;
    Ref(std::nullptr_t) noexcept {}
    Ref(const Ref& other) noexcept : Base(tn_object_retain(other.object_), other.slots_) {}
    Ref(Ref&& other) noexcept : Base(std::exchange(other.object_, nullptr), other.slots_) {}
    template <template <class> class Handle, class Other>
        requires(std::is_void_v<I> || std::is_same_v<I, Other>)
    Ref(const Bound<Handle, Other>& other) noexcept
        : Base(tn_object_retain(other.handle()), other.slots_) {}
    template <class Other>
        requires(std::is_void_v<I> && !std::is_void_v<Other>)
    Ref(Ref<Other>&& other) noexcept : Base(std::exchange(other.object_, nullptr), nullptr) {}

    // The old object is released last, so its destructor sees this Ref with its new value.
    Ref& operator=(Ref other) noexcept {
        std::swap(this->object_, other.object_);
        std::swap(this->slots_, other.slots_);
        return *this;
    }
    TN_INLINE ~Ref() {
        if (this->object_) tn_object_release(this->object_);
    }

    void reset() noexcept { *this = nullptr; }

    Borrowed<I> borrow() const& noexcept TN_DETAIL_LIFETIMEBOUND { return *this; }
    void borrow() const&& = delete;

    // Returns the pointer for the C API, without passing on ownership.
    TN_INLINE tn_object* handle() const noexcept TN_DETAIL_LIFETIMEBOUND { return this->object_; }

    // Takes ownership of a reference from the C API. If the object is not an I, releases it and
    // throws.
    static Ref adopt(tn_object* object) {
        Ref made(object, nullptr);
        made.slots_ = detail::bind<I>(object);
        return made;
    }
    using Base::share;

private:
    template <template <class> class, class> friend class Bound;
    template <class> friend class Ref;
    template <class> friend class Weak;
    template <class Other> friend Ref<Other> inherited(detail::Name);
    friend class Type;

    Ref(tn_object* adopted, const tn_slot* bound) noexcept : Base(adopted, bound) {}
    static Ref share(tn_object* object, const tn_slot* bound) noexcept {
        return {tn_object_retain(object), bound};
    }
};

// A weak reference, which keeps neither the object alive nor its plugin mapped. To learn when the
// object is destroyed, connect to its signal Destroyed.
template <class I = void> class Weak {
public:
    Weak() = default;
    Weak(std::nullptr_t) noexcept {}
    template <template <class> class Handle, class Other>
        requires(std::is_void_v<I> || std::is_same_v<I, Other>)
    Weak(const Bound<Handle, Other>& object) : slots_(object.slots_) {
        tn_weak* made = nullptr;
        if (object) checked(tn_weak_new, object.handle(), &made);
        weak_ = WeakHandle(made);
    }

    // Returns a Ref to the object, or null if its last reference has been released.
    Ref<I> lock() const noexcept { return {tn_weak_lock(weak_.get()), slots_}; }

private:
    using WeakHandle = detail::Counted<tn_weak, tn_weak_retain, tn_weak_release>;

    WeakHandle weak_;
    const tn_slot* slots_ = nullptr;
};

template <class I> Weak(const Ref<I>&) -> Weak<I>;

template <class I> struct detail::Codec<Ref<I>> : CodecBase<> {
    static constexpr bool may_be_none = true;

    static constexpr void write(Writer& out) {
        out << "ref";
        if constexpr (!std::is_void_v<I>) out << '<' << interface_name<I>() << '>';
    }
    static tn_value lend(const Object& ref, Scratch&) {
        return tn_value_handle(TN_KIND_OBJECT, ref.handle());
    }
    static Ref<I> read(tn_value value) { return Ref<I>::share(value.as.object); }

    // A Ref holds the slots of one version of its interface.
    TN_HIDDEN static std::uint64_t identity() {
        return reinterpret_cast<std::uintptr_t>(view_of<I>());
    }
};

template <class I> struct Representation<Weak<I>> {
    static Ref<I> pack(const Weak<I>& weak) { return weak.lock(); }
    static Weak<I> unpack(const Ref<I>& object) { return object; }
};

template <class I> struct detail::Codec<Borrowed<I>> : Codec<Ref<I>> {
    static constexpr bool is_view = true;

    static Borrowed<I> read(tn_value value) { return Borrowed<I>::share(value.as.object); }
};

} // namespace tenon

template <class I> struct std::hash<tenon::Ref<I>> {
    std::size_t operator()(const tenon::Object& object) const noexcept {
        return std::hash<tn_object*>()(object.handle());
    }
};
