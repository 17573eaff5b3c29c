/* Encodes the few x86-64 instructions that loops are made of. */
#ifndef TS_X86_H
#define TS_X86_H

#include <string.h>

#include "fusion/listing.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15 };

/* A register, or the memory at a register plus an offset. */
typedef struct {
    int base;
    bool in_memory;
    int32_t offset;
} operand;

static inline operand direct(int base) { return (operand){base, false, 0}; }
static inline operand at(int base, int32_t offset) { return (operand){base, true, offset}; }

/* `size` goes on counting past `room`, without writing. */
typedef struct {
    uint8_t *bytes;
    size_t size, room;
} assembly;

static inline void put(assembly *a, int byte) {
    if (a->size < a->room) a->bytes[a->size] = (uint8_t)byte;
    a->size++;
}

static inline void put32(assembly *a, int32_t x) {
    for (int shift = 0; shift < 32; shift += 8) put(a, (uint8_t)((uint32_t)x >> shift));
}

static inline void put_operands(assembly *a, int reg, operand other) {
    bool near = other.offset >= -128 && other.offset < 128;
    put(a, (!other.in_memory ? 0xc0 : near ? 0x40 : 0x80) | reg % 8 << 3 | other.base % 8);
    if (!other.in_memory) return;
    if (other.base % 8 == RSP) put(a, 0x24);
    near ? put(a, other.offset) : put32(a, other.offset);
}

/* Opcodes for put_integer. One of two bytes starts with 0x0f, and NARROW marks those that are not
 * on 64 bits. */
enum { NARROW = 1 << 16, ON_16_BITS = 0x66 };
enum { ADD = 0x03, OR = 0x0b, CMP = 0x3b, IMUL = 0x69, MOV = 0x8b, LEA = 0x8d };
enum { LOAD_UINT16 = 0x0fb7, XOR = NARROW | 0x33, STORE_32 = NARROW | 0x89 };
enum { PREFETCH = NARROW | 0x0f18, SET_NONZERO = NARROW | 0x0f95 };
static inline void put_integer(assembly *a, int opcode, int reg, operand other) {
    int extension = !(opcode & NARROW) << 3 | reg / 8 << 2 | other.base / 8;
    if (extension) put(a, 0x40 | extension);
    if (opcode & 0xff00) put(a, opcode >> 8);
    put(a, opcode);
    put_operands(a, reg, other);
}

enum { PUSH = 0x50, POP = 0x58 };
static inline void put_stack(assembly *a, int opcode, int reg) {
    if (reg >= 8) put(a, 0x41);
    put(a, opcode + reg % 8);
}

/* With a VEX prefix. `first` is 0 where the instruction has no such source. */
static inline void put_vector(assembly *a, ts_instruction form, bool whole, int reg, int first,
                              operand second) {
    int tail = (15 - first) << 3 | whole << 2 | form.prefix;
    if (form.map == 1 && second.base < 8) {
        put(a, 0xc5);
        put(a, (reg < 8) << 7 | tail);
    } else {
        put(a, 0xc4);
        put(a, (reg < 8) << 7 | 0x40 | (second.base < 8) << 5 | form.map);
        put(a, tail);
    }
    put(a, form.opcode);
    put_operands(a, reg, second);
}

#endif
