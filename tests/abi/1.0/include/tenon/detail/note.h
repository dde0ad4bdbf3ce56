// What the C and C++ describing macros share: where a manifest's notes go.
#pragma once

#define TN_DETAIL_JOIN(a, b) TN_DETAIL_JOIN_NOW(a, b)
#define TN_DETAIL_JOIN_NOW(a, b) a##b
#define TN_DETAIL_QUOTE(token) TN_DETAIL_QUOTE_NOW(token)
#define TN_DETAIL_QUOTE_NOW(token) #token

// AddressSanitizer would pad a note.
#ifdef __clang__
#define TN_DETAIL_UNPADDED no_sanitize("address")
#else
#define TN_DETAIL_UNPADDED
#endif
#define TN_DETAIL_IN_MANIFEST \
    __attribute__((section(".note.tenon"), used, aligned(4), TN_DETAIL_UNPADDED))
