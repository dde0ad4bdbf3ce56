// What the C and C++ export macros share: token pasting, and the attributes that put a note into
// the manifest's ELF section.
#pragma once

#define TN_DETAIL_JOIN(a, b) TN_DETAIL_JOIN_NOW(a, b)
#define TN_DETAIL_JOIN_NOW(a, b) a##b
#define TN_DETAIL_QUOTE(token) TN_DETAIL_QUOTE_NOW(token)
#define TN_DETAIL_QUOTE_NOW(token) #token

// Stops AddressSanitizer from padding a note, which would corrupt the manifest's section.
#ifdef __clang__
#define TN_DETAIL_UNPADDED no_sanitize("address")
#else
#define TN_DETAIL_UNPADDED
#endif
#define TN_DETAIL_IN_MANIFEST \
    __attribute__((section(".note.tenon"), used, aligned(4), TN_DETAIL_UNPADDED))
