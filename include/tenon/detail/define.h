// The implementation of the macros in tenon/define.h. Each member expands to a pair,
// `(manifest text, tn_member initialiser)`. Two macros (_A and _B) that expand to each other's name
// consume a run of such pairs, so the list needs no commas and has no length limit.
#pragma once

#include <tenon/detail/module.h>
#include <tenon/detail/note.h>

// clang-format off
#define TN_DETAIL_MEMBER(KIND, NAME, TEXT, ...) \
    ("\0" #KIND "\0" NAME "\0" TEXT, \
     {.kind = TN_MEMBER_##KIND, .name = (NAME), .text = (TEXT), __VA_ARGS__})
#define TN_DETAIL_PLAIN(KIND, NAME, TEXT) \
    ("\0" #KIND "\0" NAME "\0" TEXT, {.kind = TN_MEMBER_##KIND, .name = (NAME), .text = (TEXT)})
#define TN_DETAIL_CODE(KIND, NAME, TEXT, CALL, DATA) \
    ("\0" #KIND "\0" NAME "\0" TEXT, \
     {.kind = TN_MEMBER_##KIND, .name = (NAME), .text = (TEXT), .call = (tn_fn)(CALL), .data = (DATA)})

// A runtime of ABI 1.0 would ignore the member. It lacks this function, so it refuses the plugin.
#define TN_DETAIL_NEEDS_1_1 .call = (tn_fn)tn_object_state
#define TN_DETAIL_DATA(KIND, NAME, TEXT, Struct, field) \
    TN_DETAIL_MEMBER(KIND, NAME, TEXT, TN_DETAIL_NEEDS_1_1, .offset = offsetof(Struct, field), \
                     .size = sizeof(((Struct*)0)->field))

#define TN_DETAIL_END(...) TN_DETAIL_END_NOW(__VA_ARGS__)
#define TN_DETAIL_END_NOW(...) __VA_ARGS__##_END

#define TN_DETAIL_RECORDS(members) TN_DETAIL_END(TN_DETAIL_RECORD_A members)
#define TN_DETAIL_RECORD_A(records, ...) records TN_DETAIL_RECORD_B
#define TN_DETAIL_RECORD_B(records, ...) records TN_DETAIL_RECORD_A
#define TN_DETAIL_RECORD_A_END
#define TN_DETAIL_RECORD_B_END

#define TN_DETAIL_ARRAY(members) \
    (const tn_member[]){{.kind = 0}, TN_DETAIL_END(TN_DETAIL_ITEM_A members)}
#define TN_DETAIL_ITEM_A(records, ...) __VA_ARGS__, TN_DETAIL_ITEM_B
#define TN_DETAIL_ITEM_B(records, ...) __VA_ARGS__, TN_DETAIL_ITEM_A
#define TN_DETAIL_ITEM_A_END
#define TN_DETAIL_ITEM_B_END

// Defines an ELF note whose manifest records are `literal`. The literal's terminating NUL ends the
// last record.
#define TN_DETAIL_NOTE(variable, literal) TN_DETAIL_NOTE_NOW(variable, literal)
#define TN_DETAIL_NOTE_NOW(variable, literal) \
    __extension__ TN_DETAIL_IN_MANIFEST static const struct { \
        uint32_t owner_size, size, type; \
        char owner[8]; \
        char records[(sizeof(literal) + 3) / 4 * 4]; \
    } variable = {sizeof "Tenon", sizeof(literal), 1, "Tenon", literal} TN_DETAIL_ANNOUNCE(variable)

#define TN_DETAIL_QUEUE(id, phase, function) \
    static tn_export TN_DETAIL_JOIN(id, _entry); \
    __attribute__((constructor)) static void TN_DETAIL_JOIN(id, _queue)(void) { \
        tn_export_queue(TN_DETAIL_EXPORTING_MODULE, &TN_DETAIL_JOIN(id, _entry)); \
    } \
    static tn_export TN_DETAIL_JOIN(id, _entry) = {sizeof(tn_export), function, phase, NULL}

#define TN_DETAIL_HOOK(id, hook, function) \
    static void id(tn_registrar* registrar) { tn_registrar_add_hook(registrar, hook, function); } \
    TN_DETAIL_QUEUE(id, TN_PHASE_TYPES, id)

#define TN_DETAIL_EXPORT(id, name, members) \
    TN_DETAIL_NOTE(TN_DETAIL_JOIN(id, _note), "TYPE\0" name "\0" TN_DETAIL_RECORDS(members)); \
    static void id(tn_registrar* registrar) { \
        tn_registrar_add(registrar, TN_DESCRIBE(name, members)); \
    } \
    TN_DETAIL_QUEUE(id, TN_PHASE_TYPES, id)

#define TN_DETAIL_STATIC(id, signature, variable) \
    TN_DETAIL_NOTE(TN_DETAIL_JOIN(id, _note), "STATICS\0statics\0\0CARRIED\0" #variable "\0" signature); \
    static void id(tn_registrar* registrar) { \
        tn_registrar_add_statics(registrar, TN_DESCRIBE("statics", TN_DETAIL_MEMBER( \
            CARRIED, #variable, signature, .offset = (size_t)&(variable), .size = sizeof(variable)))); \
    } \
    TN_DETAIL_QUEUE(id, TN_PHASE_TYPES, id)

// TN_DETAIL_COMPILER is appended to a helper's signature to tell the runtime that an old Clang
// built the helper. Clang before 20 departs from the x86-64 ABI when an i128 argument does not fit
// in registers, and the runtime must pass it the way that version expects.
#if !defined(__clang__) || __clang_major__ >= 20
#define TN_DETAIL_COMPILER
#elif __clang_major__ >= 18
#define TN_DETAIL_COMPILER " clang19"
#else
#define TN_DETAIL_COMPILER " clang17"
#endif

#define TN_DETAIL_HELPER(id, name, signature, function) \
    TN_DETAIL_NOTE(TN_DETAIL_JOIN(id, _note), "HELPER\0" name "\0" signature); \
    static void id(tn_registrar* registrar) { \
        const tn_helper_desc desc = {sizeof desc, name, signature TN_DETAIL_COMPILER, (tn_fn)(function), NULL}; \
        tn_registrar_add_helper(registrar, &desc); \
    } \
    TN_DETAIL_QUEUE(id, TN_PHASE_TYPES, id)

// clang-format on
