/* Writes a body's instructions one by one, and gives their values registers as it goes. */
#include "fusion/emit.h"
#include "fusion/x86.h"

enum { ARENA = RDI, ENTRY = RSI, END = RDX, LOSSES = RCX, OUTPUT = RBX };
/* The feeds take these from the front, and the frames from the back. */
static const int POINTERS[] = {RBP, R8, R9, R10, R11, R12, R13, R14, R15};
enum { POINTER_COUNT = sizeof POINTERS / sizeof(int), NOWHERE = -1 };

typedef struct {
    assembly out;
    const ts_body *body;
    int position; /* in the body's order */
    int arena_slots;
    unsigned locked; /* the registers that the instruction at hand reads */
    ts_ref holder[TS_VECTOR_REGISTERS];
    int8_t held_in[TS_MAX_NODES];
    int16_t last_read[TS_MAX_NODES];
    operand home[TS_MAX_NODES]; /* where it is in memory, if it is */
} emitter;

static int frame_pointer(int age) { return POINTERS[POINTER_COUNT - 1 - age]; }

static operand arena_slot(int slot) {
    return at(ARENA, (int32_t)(sizeof(ts_arena) + (size_t)slot * sizeof(ts_constant)));
}

/* The memory that a node stands for, or stores to. */
static operand memory_of(const ts_node *node) {
    switch (node->code) {
    case TS_INPUT:
        return at(POINTERS[node->detail], node->offset);
    case TS_STORE:
        return at(OUTPUT, node->offset);
    case TS_SAVE:
    case TS_CARRIED:
        return at(frame_pointer(node->detail), node->offset * (int32_t)sizeof(ts_constant));
    default:
        return arena_slot(node->offset);
    }
}

static void put_move(emitter *e, ts_code code, int reg, operand other) {
    put_vector(&e->out, ts_instructions[code], true, reg, 0, other);
}

static int next_read(const emitter *e, ts_ref ref) {
    int position = e->position;
    for (; position < e->last_read[ref]; position++) {
        const ts_ref *x = e->body->listing.nodes[e->body->order[position]].arguments;
        if (x[0] == ref || x[1] == ref || x[2] == ref) break;
    }
    return position;
}

static void hold(emitter *e, int reg, ts_ref ref) {
    if (e->holder[reg]) e->held_in[e->holder[reg]] = NOWHERE;
    e->holder[reg] = ref;
    if (ref) e->held_in[ref] = (int8_t)reg;
}

/* An empty register, or else that of a value which is in memory too, or is not read for longest. */
static int take_register(emitter *e) {
    int best = 0, best_score = -1;
    for (int reg = 0; reg < TS_VECTOR_REGISTERS; reg++) {
        if (!e->holder[reg] && !(e->locked >> reg & 1)) return reg;
    }
    for (int reg = 0; reg < TS_VECTOR_REGISTERS; reg++) {
        ts_ref ref = e->holder[reg];
        int score = next_read(e, ref) + TS_MAX_NODES * e->home[ref].in_memory;
        if (!(e->locked >> reg & 1) && score > best_score) best = reg, best_score = score;
    }
    operand *home = &e->home[e->holder[best]];
    if (!home->in_memory) put_move(e, TS_STORE, best, *home = arena_slot(e->arena_slots++));
    hold(e, best, 0);
    return best;
}

static operand operand_of(const emitter *e, ts_ref ref) {
    return e->held_in[ref] == NOWHERE ? e->home[ref] : direct(e->held_in[ref]);
}

/* A fresh register with a copy of a value, which is locked. */
static int copy_of(emitter *e, ts_ref ref) {
    int reg = take_register(e);
    put_move(e, TS_LOAD, reg, operand_of(e, ref));
    e->locked |= 1U << reg;
    return reg;
}

static int in_register(emitter *e, ts_ref ref) {
    if (e->held_in[ref] == NOWHERE) hold(e, copy_of(e, ref), ref);
    return e->held_in[ref];
}

static bool is_last_read(const emitter *e, ts_ref ref) {
    return ref && e->held_in[ref] != NOWHERE && e->last_read[ref] == e->position;
}

/* Frees the registers that are read here for the last time. */
static void release(emitter *e, const ts_node *node) {
    for (int k = 0; k < 3; k++) {
        if (is_last_read(e, node->arguments[k])) hold(e, e->held_in[node->arguments[k]], 0);
    }
    e->locked = 0;
}

/* Only the second source can be in memory. */
static void swap_to_suit(const emitter *e, ts_ref pair[2]) {
    ts_ref first = pair[0];
    if (e->held_in[first] != NOWHERE) return;
    pair[0] = pair[1];
    pair[1] = first;
}

/* A multiply-add overwrites one of its arguments: one that is not read again, or else a copy. Its
 * three opcodes differ in which that is, and in which may be in memory. */
static int emit_mad(emitter *e, const ts_node *node) {
    enum { BY_SECOND = 0, PLUS_SECOND = 0x10, INTO_SUM = 0x20 };
    const ts_ref *x = node->arguments;
    int target = 0;
    while (target < 3 && !is_last_read(e, x[target])) target++;
    bool copied = target == 3;
    if (copied) target = e->held_in[x[2]] == NOWHERE ? 2 : e->held_in[x[1]] == NOWHERE;
    int reg = copied ? copy_of(e, x[target]) : e->held_in[x[target]];
    ts_ref others[2] = {x[target == 0], x[target == 2 ? 1 : 2]};
    swap_to_suit(e, others);
    ts_instruction form = ts_instructions[TS_MAD];
    form.opcode += target == 2 ? INTO_SUM : others[1] == x[2] ? PLUS_SECOND : BY_SECOND;
    int first = in_register(e, others[0]);
    put_vector(&e->out, form, true, reg, first, operand_of(e, others[1]));
    release(e, node);
    return reg;
}

static int emit_value(emitter *e, const ts_node *node) {
    enum { SHIFT_LEFT_EXTENSION = 6 };
    ts_ref x[2] = {node->arguments[0], node->arguments[1]};
    if (ts_has(node, TS_COMMUTES)) swap_to_suit(e, x);
    int first = x[1] || node->code == TS_SHIFT_LEFT ? in_register(e, x[0]) : 0;
    int mask = node->code == TS_CHOOSE ? in_register(e, node->arguments[2]) : 0;
    operand second = operand_of(e, x[1] ? x[1] : x[0]);
    release(e, node);
    int reg = take_register(e);
    ts_instruction form = ts_instructions[node->code];
    if (node->code == TS_SHIFT_LEFT) {
        put_vector(&e->out, form, true, SHIFT_LEFT_EXTENSION, reg, second);
    } else {
        put_vector(&e->out, form, node->code != TS_LOAD_QUAD, reg, first, second);
    }
    if (ts_has(node, TS_IMMEDIATE)) put(&e->out, node->detail);
    if (node->code == TS_CHOOSE) put(&e->out, mask << 4);
    return reg;
}

static void emit_effect(emitter *e, const ts_node *node) {
    int reg = in_register(e, node->arguments[0]);
    if (node->code == TS_GUARD) {
        put_integer(&e->out, XOR, RAX, direct(RAX));
        put_move(e, TS_GUARD, reg, operand_of(e, node->arguments[1]));
        put_integer(&e->out, SET_NONZERO, 0, direct(RAX));
        for (int i = 0; i < node->detail; i++) put_integer(&e->out, ADD, RAX, direct(RAX));
        put_integer(&e->out, OR, LOSSES, direct(RAX));
    } else {
        static const ts_instruction stream = {.map = 1, .opcode = 0x2b};
        bool streamed = node->code == TS_STORE && e->body->streamed;
        put_vector(&e->out, streamed ? stream : ts_instructions[node->code], true, reg, 0,
                   memory_of(node));
    }
    if (node->code == TS_SAVE) e->home[node->arguments[0]] = memory_of(node);
    release(e, node);
}

static void emit_next(emitter *e) {
    ts_ref ref = e->body->order[e->position];
    const ts_node *node = &e->body->listing.nodes[ref];
    for (int k = 0; k < 3; k++) {
        if (e->held_in[node->arguments[k]] != NOWHERE)
            e->locked |= 1U << e->held_in[node->arguments[k]];
    }
    if (ts_has(node, TS_NO_RESULT)) {
        emit_effect(e, node);
    } else {
        hold(e, node->code == TS_MAD ? emit_mad(e, node) : emit_value(e, node), ref);
    }
    e->position++;
}

static void start_emitter(emitter *e) {
    const ts_body *body = e->body;
    e->arena_slots = body->listing.constant_count;
    memset(e->held_in, NOWHERE, sizeof e->held_in);
    for (int i = 1; i < body->listing.count; i++) {
        if (ts_has(&body->listing.nodes[i], TS_IN_MEMORY))
            e->home[i] = memory_of(&body->listing.nodes[i]);
    }
    for (int i = 0; i < body->order_count; i++) {
        const ts_ref *x = body->listing.nodes[body->order[i]].arguments;
        e->last_read[x[0]] = e->last_read[x[1]] = e->last_read[x[2]] = (int16_t)i;
    }
}
