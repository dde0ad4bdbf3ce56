// Lists every tn_member_kind in order, under the name that manifests use for it.
#pragma once

// clang-format off
#define TN_DETAIL_KINDS(each) \
    each(PARENT) each(EMBEDDED_PARENT) each(ABSTRACT) each(FINAL) each(RELOADABLE) \
    each(PREREQUISITE) each(SINGLETON) each(MANIFEST) each(FUNDAMENTAL) each(CLASSED) \
    each(INSTANTIABLE) each(DERIVABLE) each(DEEP_DERIVABLE) each(STATE) each(PRIVATE) each(CLASS) \
    each(CONSTRUCTOR) each(POST_INIT) each(START) each(UNPARENT) each(STOP) each(DESTRUCTOR) \
    each(SAVE) each(RESTORE) each(BASE_INIT) each(CLASS_INIT) each(CLASS_FINI) each(BASE_FINI) \
    each(VALUE_INIT) each(VALUE_COPY) each(VALUE_FREE) each(INTERFACE) each(METHOD) \
    each(FALLBACK) each(TABLE_INIT) each(TABLE_FINI) each(OWN_METHOD) each(OVERRIDE) \
    each(PROPERTY) each(GETTER) each(SETTER) each(FIELD) each(STORED) each(DEFAULT) each(MINIMUM) \
    each(MAXIMUM) each(LINK) each(WEAK_LINK) each(LINK_CHECK) each(CHILD) each(SIGNAL) \
    each(ACCUMULATOR) each(FIRST_HANDLER) each(LAST_HANDLER) each(DESCRIPTION) \
    each(ARGUMENT) each(CARRIED) each(KEPT) each(FRESH) each(DROPPED) each(RENAMED) each(INITIAL) \
    each(COMPLETE)
// clang-format on

// Expands to the initialisers of an array of strings that gives each tn_member_kind's name.
#define TN_DETAIL_KIND_NAMES "", TN_DETAIL_KINDS(TN_DETAIL_KIND_NAME)
#define TN_DETAIL_KIND_NAME(kind) #kind,
