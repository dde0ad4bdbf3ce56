// A plugin in C that inherits from one in C++. Its class hooks call back into the host.
#include <stdio.h>

#include <tenon/tenon.h>

typedef struct Goat {
    int32_t horns;
    char said[64];
} Goat;

static tn_value speak(Goat* goat) {
    tn_value inherited = tn_value_none();
    tn_error* error = NULL;
    if (tn_object_call(tn_object_self(), "zoo.Animal.speak", NULL, 0, &inherited, &error) !=
        TN_OK) {
        tn_raise(error);
        return tn_value_none();
    }
    const int size =
        snprintf(goat->said, sizeof goat->said, "%s baa", (const char*)inherited.as.data);
    tn_value_clear(&inherited);
    return tn_value_string(goat->said, (size_t)size);
}

typedef struct BarnClass {
    tn_class base;
    void (*tell)(const char* event); // The host sets it.
} BarnClass;

static void finish_barn(BarnClass* klass, const char* data) {
    if (klass->tell) klass->tell(data);
}

TN_PLUGIN("farm", "1");
TN_EXPORT("farm.Goat",
          TN_EXTENDS("zoo.Animal") TN_PRIVATE(Goat) TN_FIELD("horns", "i32", Goat, horns)
              TN_FRESH(Goat, said) TN_OVERRIDE("speak", "str()", speak) TN_RELOADABLE());
TN_EXPORT("farm.Barn", TN_CLASS(BarnClass) TN_CLASS_FINI(finish_barn, "finalised") TN_RELOADABLE());
