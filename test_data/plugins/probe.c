/* A plugin for the tests: every type of the protocol, and every way of breaking it. */

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../apps/examples/plugin/typebox.h"

enum { ECHO = 1, TAGS, REPEAT, FAIL, RAW, CHILD, SELF, KEEP, KEPT, SILENT, GREEDY, LIAR, TO_STRING, UNLISTED };
enum { PROBE_TYPE = 70, CHILD_TYPE = 71 };

static uint32_t births;
static uint64_t kept;

int32_t nyash_plugin_init(void) {
    /* The tests look for this file, to learn whether the library has been loaded. */
    FILE *mark = fopen("loaded", "a");
    if (mark) {
        fputs("x", mark);
        fclose(mark);
    }
    return getenv("PROBE_REFUSES") ? 9 : 0;
}

static uint32_t resolve(const char *method) {
    static const char *names[] = {"echo", "tags", "repeat", "fail",   "raw",  "child",   "self",
                                  "keep", "kept", "silent", "greedy", "liar", "toString"};
    for (uint32_t index = 0; index < sizeof names / sizeof *names; index++)
        if (strcmp(method, names[index]) == 0) return index + 1;
    return strcmp(method, "narrow") == 0 ? TAGS : strcmp(method, "attempt") == 0 ? FAIL : 0;
}

static int32_t copy(const void *bytes, size_t size, uint8_t *out, size_t *out_len) {
    size_t room = *out_len;
    *out_len = size;
    if (room < size) return TYPEBOX_SHORT_BUFFER;
    memcpy(out, bytes, size);
    return 0;
}

static int32_t handle(uint32_t type, uint32_t instance, uint8_t *out, size_t *out_len) {
    uint32_t both[] = {type, instance};
    return typebox_reply(TYPEBOX_HANDLE, both, sizeof both, out, out_len);
}

static int32_t repeat(int64_t count, uint8_t *out, size_t *out_len) {
    char *text = malloc(count + 1);
    memset(text, 'x', count);
    int32_t status = typebox_reply(TYPEBOX_TEXT, text, count, out, out_len);
    free(text);
    return status;
}

static int32_t tags(const uint8_t *args, size_t len, uint8_t *out, size_t *out_len) {
    char text[256] = "";
    for (size_t at = 4, used = 0; at < len; at += 4 + (args[at + 2] | args[at + 3] << 8))
        used += snprintf(text + used, sizeof text - used, "%s%d:%d", used ? " " : "", args[at], args[at + 2]);
    return typebox_reply(TYPEBOX_TEXT, text, strlen(text), out, out_len);
}

static int32_t invoke(uint32_t instance, uint32_t method, const uint8_t *args, size_t len, uint8_t *out,
                      size_t *out_len) {
    int64_t number = 0;
    if (len >= 16) memcpy(&number, args + 8, 8);
    switch (method) {
    case TYPEBOX_BIRTH: return number < 0 ? (int32_t)number : (births++, copy(&births, 4, out, out_len));
    case TYPEBOX_FINI: fprintf(stderr, "fini %" PRIu32 "\n", instance); return 0;
    case ECHO: return copy(args, len, out, out_len);
    case TAGS: return tags(args, len, out, out_len);
    case REPEAT: return repeat(number, out, out_len);
    case FAIL: return number < 0 ? (int32_t)number : copy(args, len, out, out_len);
    case RAW: return copy(args + 8, len - 8, out, out_len);
    case CHILD: return handle(CHILD_TYPE, ++births, out, out_len);
    case SELF: return handle(PROBE_TYPE, instance, out, out_len);
    case KEEP: kept = number; return 0;
    case KEPT: return typebox_reply(TYPEBOX_HOST_HANDLE, &kept, 8, out, out_len);
    case SILENT: return 0;
    case GREEDY: *out_len += 1; return TYPEBOX_SHORT_BUFFER;
    case LIAR: *out_len += 1; return 0;
    case TO_STRING: return typebox_reply(TYPEBOX_TEXT, "a probe", 7, out, out_len);
    case UNLISTED: return typebox_reply(TYPEBOX_TEXT, "by its id", 9, out, out_len);
    default: return TYPEBOX_NO_METHOD;
    }
}

const TypeBox nyash_typebox_ProbeBox = {TYPEBOX_TAG, 1, sizeof(TypeBox), "ProbeBox", resolve, invoke, 0};
const TypeBox nyash_typebox_ChildBox = {TYPEBOX_TAG, 1, sizeof(TypeBox), "ChildBox", resolve, invoke, 0};
const TypeBox nyash_typebox_OnlyBox = {TYPEBOX_TAG, 1, sizeof(TypeBox), "OnlyBox", resolve, invoke, 0};
const TypeBox nyash_typebox_NewerBox = {TYPEBOX_TAG, 2, sizeof(TypeBox), "NewerBox", resolve, invoke, 0};
const TypeBox nyash_typebox_StrangeBox = {7, 1, sizeof(TypeBox), "StrangeBox", resolve, invoke, 0};
const TypeBox nyash_typebox_ShortBox = {TYPEBOX_TAG, 1, 8, "ShortBox", resolve, invoke, 0};
const TypeBox nyash_typebox_IdleBox = {TYPEBOX_TAG, 1, sizeof(TypeBox), "IdleBox", resolve, NULL, 0};
