// A C plugin with a record, a constructor's argument, a static, and carried and kept fields.
// Version 2 edits the record and widens the numbers. Version 3 also forgets the static.
#include <stdlib.h>

#include <tenon/tenon.h>

#if VERSION == 1
#define ITEM "record<Item>{name:str,count:i32}"
#define NUMBER "i32"
typedef int32_t Number;
enum { NAME, COUNT, FIELDS };
#else
#define ITEM "record<Item>{count:i32,weight:opt<f64>,name:str}"
#define NUMBER "i64"
typedef int64_t Number;
enum { COUNT, WEIGHT, NAME, FIELDS };
#endif

typedef struct Crate {
    Number total;
    tn_value last;
    int64_t* calls;
    int64_t capacity;
} Crate;

static Number all_calls;

static void construct(void* state, int64_t capacity) {
    Crate* crate = state;
    crate->capacity = capacity;
    crate->calls = calloc(1, sizeof *crate->calls);
}

static void destroy(void* state) { free(((Crate*)state)->calls); }

static void put(void* state, tn_value item) {
    Crate* crate = state;
    crate->total += (Number)((const tn_value*)item.as.data)[COUNT].as.i;
    ++*crate->calls;
    ++all_calls;
    tn_value_clear(&crate->last);
    tn_error* error = NULL;
    if (tn_value_copy(item, &crate->last, &error) != TN_OK) tn_raise(error);
}

static tn_value last(void* state) {
    tn_value copy = tn_value_none();
    tn_error* error = NULL;
    if (tn_value_copy(((Crate*)state)->last, &copy, &error) != TN_OK) tn_raise(error);
    return copy;
}

static int64_t room(void* state) { return ((Crate*)state)->capacity - ((Crate*)state)->total; }
static int64_t calls(void* state) { return *((Crate*)state)->calls; }
static int64_t calls_of_all(void* state) {
    (void)state;
    return all_calls;
}

// clang-format off
TN_PLUGIN("crate", "1");
#if VERSION < 3
TN_STATIC(NUMBER, all_calls);
#endif
TN_EXPORT("c.Crate",
          TN_STATE(Crate)
          TN_RELOADABLE()
          TN_ARGUMENT("capacity", "i64")
          TN_CONSTRUCTOR(construct)
          TN_DESTRUCTOR(destroy)
          TN_CARRY(NUMBER, Crate, total)
          TN_CARRY(ITEM, Crate, last)
          TN_KEEP(int64_t*, Crate, calls)
          TN_FRESH(Crate, capacity)
          TN_IMPLEMENTS("c.Packing/1")
          TN_METHOD("put", "void(" ITEM ")", put)
          TN_METHOD("last", ITEM "()", last)
          TN_METHOD("room", "i64()", room)
          TN_METHOD("calls", "i64()", calls)
          TN_METHOD("calls_of_all", "i64()", calls_of_all));
// clang-format on
