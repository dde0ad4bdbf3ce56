// Loads an isolated plugin in its child process, and describes its types to the host.
#include <algorithm>

#include "isolation/child.hpp"
#include "isolation/open_descriptors.hpp"
#include "plugin/catalogue.hpp"
#include "plugin/loader.hpp"
#include "proxy/description.hpp"
#include "type/build.hpp"

namespace tenon::core {
namespace {

bool has_class_initialisers(const Class* of) noexcept {
    const Definition& type = of->definition();
    return type.base_hooks.init.call || type.class_hooks.init.call ||
           std::ranges::any_of(type.implementations,
                               [](const Implementation& each) { return each.hooks.init.call; });
}

} // namespace

// A file that the host's catalogue lists may have gone or be half written. That matters only if the
// plugin needs it, and the load then says so.
OwnedValue Child::load(tn_value order) {
    Catalogue& catalogue = runtime.get<Catalogue>();
    catalogue.set_host(share_function(handle_in(order, "fetch"), Shape::parse("any(str)")));
    for (const tn_value each : list_in(order, "others"))
        guard(nullptr,
              [&] { catalogue.add_from_host(text_in(each, "path"), text_in(each, "manifest")); });
    const File file(bridge::child_plugin_file);
    note_descriptors_of_child();
    Image image = Image::read(file, file.stamp(), text_in(order, "path"), Image::Mapping::Copy);
    image.puts_off_init_hook = flag_in(order, "reload");
    image.replaces_code = image.puts_off_init_hook;
    plugin_ = &load_image(runtime, std::move(image));

    // Describing the types builds their classes, whose initialisers may rely on the init hook.
    const SharedPtr<Generation> code = plugin_->current();
    if (!code->is_set_up() && std::ranges::any_of(classes_of(*code), has_class_initialisers))
        plugin_->generations.set_up(*code);
    watch_main_queue();
    return MapBuilder().add("types", describe_types()).build();
}

// If a class cannot be built, the host learns why when it tries to create an object.
OwnedValue Child::describe_types() const {
    DescriptionWriter writer;
    for (Class* each : classes_of(*plugin().current())) {
        if (each->definition().is_interface()) continue;
        const Entry entry(enter(*each, nullptr));
        if (guard(nullptr, [&] { build(*each); }) != TN_OK)
            writer.add_name(each->type);
        else if (each->layout().traits & TN_TRAIT_INSTANTIABLE)
            writer.add(each->layout());
    }
    return OwnedValue::string(writer.text());
}

} // namespace tenon::core
