/* The TypeBox protocol, for plugins written in C. docs/guide/plugins.md describes it. */

#ifndef TYPEBOX_H
#define TYPEBOX_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define TYPEBOX_TAG 0x54594258u
#define TYPEBOX_BIRTH 0u
#define TYPEBOX_FINI 0xFFFFFFFFu

enum {
    TYPEBOX_BOOL = 1,
    TYPEBOX_I32,
    TYPEBOX_I64,
    TYPEBOX_F32,
    TYPEBOX_F64,
    TYPEBOX_TEXT,
    TYPEBOX_BYTES,
    TYPEBOX_HANDLE,
    TYPEBOX_HOST_HANDLE
};

enum {
    TYPEBOX_SHORT_BUFFER = -1,
    TYPEBOX_WRONG_TYPE = -2,
    TYPEBOX_NO_METHOD = -3,
    TYPEBOX_WRONG_ARGUMENTS = -4,
    TYPEBOX_FAILED = -5,
    TYPEBOX_NO_INSTANCE = -8
};

typedef struct {
    uint32_t abi_tag;
    uint16_t version;
    uint16_t struct_size;
    const char *name;
    uint32_t (*resolve)(const char *method);
    int32_t (*invoke_id)(uint32_t instance, uint32_t method, const uint8_t *args, size_t len, uint8_t *out,
                         size_t *out_len);
    uint64_t capabilities;
} TypeBox;

/* Writes a reply of one entry, and gives the status to return. Numbers must be little-endian. */
static inline int32_t typebox_reply(uint8_t tag, const void *payload, size_t size, uint8_t *out, size_t *out_len) {
    const uint8_t heading[] = {1, 0, 1, 0, tag, 0, size & 0xFF, size >> 8 & 0xFF};
    size_t room = *out_len;
    *out_len = sizeof heading + size;
    if (room < *out_len) return TYPEBOX_SHORT_BUFFER;
    memcpy(out, heading, sizeof heading);
    memcpy(out + sizeof heading, payload, size);
    return 0;
}

#endif
