#include "fusion/loop.h"

#include <stdlib.h>
#include <string.h>

#include "platform/code.h"
#include "platform/cpu.h"

enum { MOST_BYTES_PER_NODE = 64 };

#ifdef TS_X86
#define SYSTEM_V __attribute__((sysv_abi))
#else
#define SYSTEM_V
#endif
typedef SYSTEM_V void (*machine_code)(ts_arena *arena, uint16_t *first, const uint16_t *end);

struct ts_loop {
    void *code;
    ts_emitted emitted;
    int stages;
    bool streams;
    size_t key_size;
    unsigned char key[]; /* the listing that it was made from */
};

static void compile(ts_loop *loop, const ts_listing *trace) {
    enum { ROOM = TS_MAX_NODES * MOST_BYTES_PER_NODE };
    struct {
        ts_body body;
        uint8_t code[ROOM];
    } *work = malloc(sizeof *work);
    if (work && ts_cut_stages(&work->body, trace, ts_most_stages(trace)) && ts_order(&work->body)) {
        loop->stages = work->body.stages;
        loop->streams = work->body.streamed;
        loop->emitted = ts_emit(&work->body, work->code, ROOM);
        if (loop->emitted.size <= ROOM)
            loop->code = ts_code_install(work->code, loop->emitted.size);
    }
    free(work);
}

ts_loop *ts_loop_make(const ts_listing *trace) {
    size_t size = ts_listing_size(trace);
    ts_loop *loop = calloc(1, sizeof *loop + size);
    if (!loop) return NULL;
    memcpy(loop->key, trace, loop->key_size = size);
    compile(loop, trace);
    return loop;
}

void ts_loop_free(ts_loop *loop) {
    if (loop && loop->code) ts_code_remove(loop->code, loop->emitted.size);
    free(loop);
}

bool ts_loop_is_of(const ts_loop *loop, const ts_listing *trace) {
    return loop->key_size == ts_listing_size(trace) &&
           memcmp(loop->key, trace, loop->key_size) == 0;
}

bool ts_loop_can_run(const ts_loop *loop) { return loop->code != NULL; }
bool ts_loop_streams(const ts_loop *loop) { return loop->streams; }

size_t ts_loop_arena_size(const ts_loop *loop) {
    return sizeof(ts_arena) + loop->emitted.arena_slots * sizeof(ts_constant);
}

/* Bit 63 - i says that group i has lost. `losses` starts at the turn that finishes group 0. */
static uint64_t gather_losses(const uint16_t *losses, int lag, size_t count) {
    uint64_t bits = 0;
    for (size_t done = 0; done < 64 && done < count; done += 8) {
        size_t taken = count - done < 8 ? count - done : 8;
        uint8_t eight = (uint8_t)(losses[done + taken - 1] >> lag << (8 - taken));
        bits |= (uint64_t)eight << (56 - done);
    }
    return bits;
}

size_t ts_loop_run(const ts_loop *loop, ts_arena *arena, ts_list *list, size_t count,
                   ts_list *lost) {
    uint16_t *first = list->groups + TS_MAX_STAGES, *end = first + count;
    int lag = loop->stages - 1;
    for (int i = 0; i < lag; i++) { /* groups to fill the stages with, and to empty them */
        first[-1 - i] = *first;
        end[i] = end[-1];
    }
    ((machine_code)loop->code)(arena, first, end + lag);
    size_t losers = 0;
    for (size_t done = 0; done < count; done += 64) {
        uint64_t bits = gather_losses(list->losses + TS_MAX_STAGES + lag + done, lag, count - done);
        for (; bits; bits ^= (uint64_t)1 << (63 - __builtin_clzll(bits))) {
            lost->groups[TS_MAX_STAGES + losers++] = first[done + (size_t)__builtin_clzll(bits)];
        }
    }
    return losers;
}
