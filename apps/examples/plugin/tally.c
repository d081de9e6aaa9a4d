/* A plugin in C. Build it with: cc -shared -fPIC tally.c -o libtally.so */

#include "typebox.h"

enum { ADD = 1, MOST_INSTANCES = 64 };

static struct {
    int is_alive;
    int64_t total;
} tallies[MOST_INSTANCES];

static uint32_t resolve(const char *method) { return strcmp(method, "add") == 0 ? ADD : 0; }

static int32_t birth(uint8_t *out, size_t *out_len) {
    uint32_t id = 1;
    while (id < MOST_INSTANCES && tallies[id].is_alive) id++;
    if (id == MOST_INSTANCES) return TYPEBOX_FAILED;
    size_t room = *out_len;
    *out_len = sizeof id;
    if (room < sizeof id) return TYPEBOX_SHORT_BUFFER;
    tallies[id].is_alive = 1;
    tallies[id].total = 0;
    memcpy(out, &id, sizeof id);
    return 0;
}

static int32_t invoke(uint32_t id, uint32_t method, const uint8_t *args, size_t len, uint8_t *out, size_t *out_len) {
    if (method == TYPEBOX_BIRTH) return birth(out, out_len);
    if (id >= MOST_INSTANCES || !tallies[id].is_alive) return TYPEBOX_NO_INSTANCE;
    if (method == TYPEBOX_FINI) {
        tallies[id].is_alive = 0;
        *out_len = 0;
        return 0;
    }
    if (method != ADD) return TYPEBOX_NO_METHOD;
    if (len != 16 || args[4] != TYPEBOX_I64) return TYPEBOX_WRONG_ARGUMENTS;
    int64_t total;
    memcpy(&total, args + 8, sizeof total);
    if (__builtin_add_overflow(total, tallies[id].total, &total)) return TYPEBOX_FAILED;
    /* A call whose buffer was too short is made again, so nothing changes until the reply fits. */
    int32_t status = typebox_reply(TYPEBOX_I64, &total, sizeof total, out, out_len);
    if (status == 0) tallies[id].total = total;
    return status;
}

const TypeBox nyash_typebox_TallyBox = {TYPEBOX_TAG, 1, sizeof(TypeBox), "TallyBox", resolve, invoke, 0};
