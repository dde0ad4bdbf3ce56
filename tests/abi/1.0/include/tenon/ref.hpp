// The handles to an object: counted, borrowed and weak.
#pragma once

#include <cstddef>
#include <utility>

#include <tenon/detail/binding.hpp>
#include <tenon/object.hpp>

namespace tenon {

// An object, bound to the interface I unless that is void. Handle is Ref or Borrowed, and a cast
// gives another of the same.
template <template <class> class Handle, class I> class Bound : public Object {
public:
    // A typed call. It runs on this thread, whatever the object's queue, and waits while the plugin
    // reloads. What the object throws arrives as an Error.
    TN_INLINE auto operator->() const
        requires(!std::is_void_v<I>)
    {
        return detail::Arrow<I>(require(), slots_);
    }

    // Whether the object has an optional method: ref.has<&Counter::reset>().
    template <auto Method> bool has() const {
        constexpr std::size_t index = detail::MethodsOf<I>::template index_of<Method>();
        tn_frame* const frame = detail::enter(require());
        const bool present = slots_[index].call != nullptr;
        tn_leave(frame);
        return present;
    }

    // Checked casts, to an interface or to a type. Null stays null. Otherwise they throw an Error
    // that names the object's type, the target and the caller's line.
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

    // These give null instead. The first still throws if the object has the interface but was built
    // against a header that does not match.
    template <class Other> TN_INLINE Handle<Other> try_as() const {
        const tn_slot* const slots = detail::try_bind<Other>(object_);
        return Handle<Other>::share(slots || std::is_void_v<Other> ? object_ : nullptr, slots);
    }
    TN_INLINE Handle<I> try_as(const Type& target) const noexcept {
        return Handle<I>::share(tn_object_cast(object_, target.handle()), slots_);
    }
    Handle<I> try_as(detail::Name target) const noexcept {
        return Handle<I>::share(tn_object_cast_named(object_, target.c_str()), slots_);
    }

    // From the C API. A Ref adds a reference, and a Borrowed does not. Throws if the object is not
    // an I.
    static Handle<I> share(tn_object* object) {
        return Handle<I>::share(object, detail::bind<I>(object));
    }

protected:
    template <template <class> class, class> friend class Bound;
    template <class> friend class Ref;
    template <class> friend class Borrowed;
    template <class> friend class Weak;

    Bound() = default;
    Bound(tn_object* object, const tn_slot* slots) noexcept : Object(object), slots_(slots) {}

    const tn_slot* slots_ = nullptr;
};

// A handle that does not count, as cheap to copy and cast as a pointer. Like std::string_view, it
// is for parameters and locals, and must not outlive the Ref that it came from.
template <class I = void> class Borrowed : public Bound<Borrowed, I> {
    using Base = Bound<Borrowed, I>;

public:
    Borrowed() = default;
    Borrowed(std::nullptr_t) noexcept {}
    template <template <class> class Handle, class Other>
        requires(std::is_void_v<I> || std::is_same_v<I, Other>)
    Borrowed(const Bound<Handle, Other>& other) noexcept : Base(other.handle(), other.slots_) {}

    using Base::share;

private:
    template <template <class> class, class> friend class Bound;

    static Borrowed share(tn_object* object, const tn_slot* slots) noexcept {
        Borrowed made;
        made.object_ = object;
        made.slots_ = slots;
        return made;
    }
};

// A counted reference. It keeps the object's code mapped, and follows the object when that code is
// replaced. Like std::shared_ptr, threads may share one while none of them changes it. The last to
// go runs the object's stop hooks and its destructor, on that thread.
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

    // It is complete before it can run the old object's destructor.
    Ref& operator=(Ref other) noexcept {
        std::swap(this->object_, other.object_);
        std::swap(this->slots_, other.slots_);
        return *this;
    }
    TN_INLINE ~Ref() {
        if (this->object_) tn_object_release(this->object_);
    }

    void reset() noexcept { *this = nullptr; }

    Borrowed<I> borrow() const& noexcept { return *this; }
    void borrow() const&& = delete;

    // From the C API. This one takes the reference over, even if it throws.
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

    Ref(tn_object* adopted, const tn_slot* slots) noexcept : Base(adopted, slots) {}
    static Ref share(tn_object* object, const tn_slot* slots) noexcept {
        return {tn_object_retain(object), slots};
    }
};

// Refers to an object without keeping it alive or its plugin mapped. To be told when it goes,
// connect to its signal Destroyed.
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

    // Null once the last reference has gone.
    Ref<I> lock() const noexcept { return {tn_weak_lock(weak_.get()), slots_}; }

private:
    using WeakHandle = detail::Counted<tn_weak, tn_weak_retain, tn_weak_release>;

    WeakHandle weak_;
    const tn_slot* slots_ = nullptr;
};

template <class I> Weak(const Ref<I>&) -> Weak<I>;

template <class I> struct detail::Codec<Ref<I>> : CodecBase<> {
    static constexpr bool may_be_none = true;

    static constexpr void spell(Writer& out) {
        out << "ref";
        if constexpr (!std::is_void_v<I>) out << '<' << interface_name<I>() << '>';
    }
    static tn_value lend(const Object& ref, Scratch&) {
        return tn_value_handle(TN_KIND_OBJECT, ref.handle());
    }
    static Ref<I> read(tn_value value) { return Ref<I>::share(value.as.object); }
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
