#include "fusion/emit.h"

#include <stdlib.h>

#include "fusion/registers.h"

static const int CALLEE_SAVED[] = {RBX, RBP, R12, R13, R14, R15};
enum { SAVED_COUNT = sizeof CALLEE_SAVED / sizeof(int), WIDEST_PREFETCHED = 32, GROUPS_AHEAD = 8 };

int ts_most_stages(const ts_listing *trace) {
    int left = POINTER_COUNT - trace->feed_count;
    return left < TS_MAX_STAGES ? left : TS_MAX_STAGES;
}

/* The entry that a stage is working on. */
static operand entry_of(int stage) { return at(ENTRY, -stage * (int32_t)sizeof(uint16_t)); }

/* Points a register at a stage's group, in the array whose address is at `field` of the arena. */
static void point(emitter *e, int reg, int stage, size_t field, int32_t stride) {
    put_integer(&e->out, LOAD_UINT16, reg, entry_of(stage));
    put_integer(&e->out, IMUL, reg, direct(reg));
    put32(&e->out, stride * TS_GROUP);
    put_integer(&e->out, ADD, reg, at(ARENA, (int32_t)field));
}

/* Adds the lines of a group that lies some way ahead. Where pixels are far apart, the hardware is
 * left to it. */
static operand *list_lines(operand *lines, int pointer, int32_t stride) {
    int32_t bytes = stride <= WIDEST_PREFETCHED ? stride * TS_GROUP : 0;
    for (int32_t offset = 0; offset < bytes; offset += 64) {
        *lines++ = at(pointer, GROUPS_AHEAD * bytes + offset);
    }
    return lines;
}

/* The turn's instructions, with its prefetches spread evenly among them. */
static void emit_work(emitter *e) {
    enum { TO_FIRST_LEVEL = 1 };
    const ts_listing *listing = &e->body->listing;
    operand lines[(TS_MAX_FEEDS + 1) * WIDEST_PREFETCHED * TS_GROUP / 64], *end = lines;
    for (int i = 0; i < listing->feed_count; i++)
        end = list_lines(end, POINTERS[i], listing->strides[i]);
    if (!e->body->streamed) end = list_lines(end, OUTPUT, listing->output_stride);
    int count = (int)(end - lines), length = e->body->order_count - e->position;
    for (int done = 0, line = 0; done < length; done++) {
        while (line * length < (done + 1) * count) {
            put_integer(&e->out, PREFETCH, TO_FIRST_LEVEL, lines[line++]);
        }
        emit_next(e);
    }
}

static void emit_turn(emitter *e) {
    const ts_body *body = e->body;
    const ts_listing *listing = &body->listing;
    for (int i = 0; i < listing->feed_count; i++) {
        point(e, POINTERS[i], 0, offsetof(ts_arena, feeds) + (size_t)i * sizeof(char *),
              listing->strides[i]);
    }
    point(e, OUTPUT, body->stages - 1, offsetof(ts_arena, output), listing->output_stride);
    emit_work(e);
    put(&e->out, ON_16_BITS);
    put_integer(&e->out, STORE_32, LOSSES, at(ENTRY, offsetof(ts_list, losses)));
    put_integer(&e->out, ADD, LOSSES, direct(LOSSES));
    put_integer(&e->out, MOV, RAX, direct(frame_pointer(body->stages - 1)));
    for (int age = body->stages - 1; age >= 0; age--) {
        put_integer(&e->out, MOV, frame_pointer(age), direct(age ? frame_pointer(age - 1) : RAX));
    }
    put_integer(&e->out, LEA, ENTRY, at(ENTRY, sizeof(uint16_t)));
}

static void emit_loop(emitter *e) {
    enum { NOP = 0x90, JUMP_IF_BELOW = 0x82 };
    const ts_body *body = e->body;
    for (int age = 0; age < body->stages; age++, e->arena_slots += body->frame_slots) {
        put_integer(&e->out, LEA, frame_pointer(age), arena_slot(e->arena_slots));
    }
    put_integer(&e->out, XOR, LOSSES, direct(LOSSES));
    while (e->position < body->order_start) emit_next(e);
    for (int reg = 0; reg < TS_VECTOR_REGISTERS; reg++) hold(e, reg, 0);
    while (e->out.size % 32) put(&e->out, NOP);
    size_t top = e->out.size;
    emit_turn(e);
    put_integer(&e->out, CMP, ENTRY, direct(END));
    put(&e->out, 0x0f);
    put(&e->out, JUMP_IF_BELOW);
    put32(&e->out, (int32_t)top - (int32_t)e->out.size - 4);
}

ts_emitted ts_emit(const ts_body *body, uint8_t *code, size_t room) {
    /* In the order of their bytes: endbr64, and vzeroupper with ret. */
    static const uint8_t opening[] = {0xf3, 0x0f, 0x1e, 0xfa}, closing[] = {0xc5, 0xf8, 0x77, 0xc3};
    emitter *e = calloc(1, sizeof *e);
    if (!e) return (ts_emitted){SIZE_MAX, 0};
    e->out = (assembly){code, 0, room};
    e->body = body;
    start_emitter(e);
    for (size_t i = 0; i < sizeof opening; i++) put(&e->out, opening[i]);
    for (int i = 0; i < SAVED_COUNT; i++) put_stack(&e->out, PUSH, CALLEE_SAVED[i]);
    emit_loop(e);
    for (int i = SAVED_COUNT - 1; i >= 0; i--) put_stack(&e->out, POP, CALLEE_SAVED[i]);
    for (size_t i = 0; i < sizeof closing; i++) put(&e->out, closing[i]);
    ts_emitted emitted = {e->out.size, (size_t)e->arena_slots};
    free(e);
    return emitted;
}
