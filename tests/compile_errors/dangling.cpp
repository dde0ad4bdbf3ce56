// Each line that is marked keeps a view of a temporary, and Clang must warn about it. Clang must
// say nothing about the other lines.
#include <tenon/tenon.hpp>

tenon::Ref<> make();
void use(tenon::Borrowed<> object);
void use(const tn_object* object);

void keeps_views() {
    const tenon::Borrowed<> borrowed = make(); // expected-warning {{destroyed at the end}}
    const tn_object* handle = make().handle(); // expected-warning {{destroyed at the end}}
    use(borrowed);
    use(handle);
}

tenon::Borrowed<> returns_a_view() {
    return make(); // expected-warning {{local temporary}}
}

void passes_views() {
    use(make());
    use(make().handle());
    const tenon::Ref<> kept = make();
    const tenon::Borrowed<> borrowed = kept;
    use(borrowed);
}
