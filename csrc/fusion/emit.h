/* Writes the machine code of a loop around a body. */
#ifndef TS_EMIT_H
#define TS_EMIT_H

#include "fusion/schedule.h"

/* The inputs of a span are still in the second-level cache when a later loop needs them. */
enum { TS_SPAN_GROUPS = 1024, TS_LIST_LENGTH = TS_SPAN_GROUPS + 2 * TS_MAX_STAGES };

/* A loop takes a turn for each entry of a list, in which stage i works on the group i entries back.
 * So the groups start at TS_MAX_STAGES, and have room on either side. Bit i of a turn's `losses`
 * says that the group i entries back has lost a bet so far. What is stored for it is wrong. */
typedef struct {
    uint16_t groups[TS_LIST_LENGTH], losses[TS_LIST_LENGTH];
} ts_list;

/* A thread's memory for one loop. The caller fills in the addresses of group 0, and the trace's
 * constants. The loop's own constants, its frames and its spilt registers follow. */
typedef struct {
    const char *feeds[TS_MAX_FEEDS];
    char *output, *unused; /* keeps the slots on a 32-byte boundary */
    ts_constant slots[];
} ts_arena;

/* The code is a System V function of an arena, its first turn's entry, and the end of its last. */
typedef struct {
    size_t size, arena_slots;
} ts_emitted;

/* The most stages that leave enough integer registers. */
int ts_most_stages(const ts_listing *trace);
/* If the size is more than `room`, the code is not all there. It may be moved anywhere. */
ts_emitted ts_emit(const ts_body *body, uint8_t *code, size_t room);

#endif
