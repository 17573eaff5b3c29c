/* A listing: AVX2 instructions in single-assignment form. A node's arguments are earlier nodes,
 * and 0 stands for none. */
#ifndef TS_LISTING_H
#define TS_LISTING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A group is two vectors, so that its results fill whole cache lines. */
enum { TS_GROUP = 16, TS_MAX_FEEDS = 6, TS_MAX_NODES = 3072, TS_MAX_CONSTANTS = 256 };

enum {
    TS_IN_MEMORY = 1,  /* no instruction, but a place that others read */
    TS_NO_RESULT = 2,  /* kept for what it does */
    TS_COMMUTES = 4,   /* in its first two arguments */
    TS_ARITHMETIC = 8, /* another zero, or a denormal for one, changes at most a zero's sign */
    TS_IMMEDIATE = 16, /* `detail` is a byte of the instruction */
};

/* X(name, latency, traits, prefix, opcode map, opcode). What `detail` and `offset` hold:
 *   CONSTANT, HOIST   offset: which constant. HOIST works one out before the loop.
 *   INPUT             detail: which feed; offset: bytes into the group
 *   STORE             offset: bytes into the group's output
 *   SAVE, CARRIED     offset: a slot of the frame; detail: how many turns ago it was saved
 *   MAGNITUDE, NEGATE are AND and XOR, with the constant that makes them so
 *   GUARD             detail: its stage. The group has lost if the arguments share a bit. */
#define TS_INSTRUCTIONS(X)                                                                         \
    X(CONSTANT, 0, TS_IN_MEMORY, 0, 0, 0)                                                          \
    X(INPUT, 0, TS_IN_MEMORY, 0, 0, 0)                                                             \
    X(CARRIED, 0, TS_IN_MEMORY, 0, 0, 0)                                                           \
    X(STORE, 0, TS_NO_RESULT, 0, 1, 0x11)                                                          \
    X(SAVE, 0, TS_NO_RESULT, 0, 1, 0x11)                                                           \
    X(HOIST, 0, TS_NO_RESULT, 0, 1, 0x11)                                                          \
    X(GUARD, 0, TS_NO_RESULT, 1, 2, 0x17)                                                          \
    X(LOAD, 4, 0, 0, 1, 0x10)                                                                      \
    X(LOAD_QUAD, 4, 0, 0, 1, 0x10)                                                                 \
    X(NARROW, 8, 0, 1, 1, 0x5a)                                                                    \
    X(ADD, 3, TS_COMMUTES | TS_ARITHMETIC, 0, 1, 0x58)                                             \
    X(SUB, 3, TS_ARITHMETIC, 0, 1, 0x5c)                                                           \
    X(MUL, 3, TS_COMMUTES | TS_ARITHMETIC, 0, 1, 0x59)                                             \
    X(MAD, 5, TS_COMMUTES | TS_ARITHMETIC, 1, 2, 0x98)                                             \
    X(DIVIDE, 10, 0, 0, 1, 0x5e)                                                                   \
    X(ROOT, 14, 0, 0, 1, 0x51)                                                                     \
    X(MIN, 1, TS_ARITHMETIC, 0, 1, 0x5d)                                                           \
    X(MAX, 1, TS_ARITHMETIC, 0, 1, 0x5f)                                                           \
    X(COMPARE, 1, TS_IMMEDIATE, 0, 1, 0xc2)                                                        \
    X(ROUND, 3, TS_IMMEDIATE, 1, 3, 0x08)                                                          \
    X(TO_FLOAT, 3, 0, 0, 1, 0x5b)                                                                  \
    X(TO_INT, 3, 0, 2, 1, 0x5b)                                                                    \
    X(AND, 1, TS_COMMUTES, 0, 1, 0x54)                                                             \
    X(OR, 1, TS_COMMUTES, 0, 1, 0x56)                                                              \
    X(XOR, 1, TS_COMMUTES, 0, 1, 0x57)                                                             \
    X(MAGNITUDE, 1, TS_COMMUTES, 0, 1, 0x54)                                                       \
    X(NEGATE, 1, TS_COMMUTES | TS_ARITHMETIC, 0, 1, 0x57)                                          \
    X(ADD_INT, 1, TS_COMMUTES, 1, 1, 0xfe)                                                         \
    X(SUB_INT, 1, 0, 1, 1, 0xfa)                                                                   \
    X(ABOVE_INT, 1, 0, 1, 1, 0x66)                                                                 \
    X(EQUAL_INT, 1, TS_COMMUTES, 1, 1, 0x76)                                                       \
    X(MIN_INT, 1, TS_COMMUTES, 1, 2, 0x39)                                                         \
    X(MAX_INT, 1, TS_COMMUTES, 1, 2, 0x3d)                                                         \
    X(SHIFT_LEFT, 1, TS_IMMEDIATE, 1, 1, 0x72)                                                     \
    X(CHOOSE, 1, 0, 1, 3, 0x4a)                                                                    \
    X(SHUFFLE, 1, TS_IMMEDIATE, 0, 1, 0xc6)                                                        \
    X(ZIP_LOW, 1, 0, 0, 1, 0x14)                                                                   \
    X(ZIP_HIGH, 1, 0, 0, 1, 0x15)                                                                  \
    X(BLEND, 1, TS_IMMEDIATE, 1, 3, 0x0c)                                                          \
    X(HALVES, 3, TS_IMMEDIATE, 1, 3, 0x06)                                                         \
    X(JOIN, 1, TS_IMMEDIATE, 1, 3, 0x18)                                                           \
    X(PICK, 8, 0, 1, 2, 0x16)

enum { TS_UNORDERED = 3, TS_UNEQUAL = 4 }; /* two of COMPARE's predicates */

#define TS_CODE_ENUM_(name, ...) TS_##name,
typedef enum { TS_INSTRUCTIONS(TS_CODE_ENUM_) } ts_code;

typedef struct {
    uint8_t latency, traits, prefix, map, opcode;
} ts_instruction;
#define TS_INSTRUCTION_(name, ...) {__VA_ARGS__},
static const ts_instruction ts_instructions[] = {TS_INSTRUCTIONS(TS_INSTRUCTION_)};

typedef uint16_t ts_ref;
typedef struct {
    uint8_t code, detail;
    ts_ref arguments[3]; /* in the order of the instruction's sources; MAD is 0 * 1 + 2 */
    int32_t offset;
} ts_node;

static inline bool ts_has(const ts_node *node, unsigned traits) {
    return (ts_instructions[node->code].traits & traits) != 0;
}

static inline int ts_latency(const ts_node *node) { return ts_instructions[node->code].latency; }

/* Whether results are written past the caches. That saves a short loop memory traffic, but a long
 * one has time to spare for it, and is slowed by the lines that it leaves half written. */
typedef enum { TS_NEVER, TS_IF_SHORT, TS_ALWAYS } ts_streaming;

/* All that the machine code depends on, without padding, so that its bytes can be compared. */
typedef struct {
    int32_t strides[TS_MAX_FEEDS], output_stride; /* bytes from one pixel to the next */
    uint16_t streaming;                           /* a ts_streaming */
    uint16_t feed_count, constant_count, count;
    ts_node nodes[TS_MAX_NODES];
} ts_listing;

static inline size_t ts_listing_size(const ts_listing *listing) {
    return offsetof(ts_listing, nodes) + (size_t)listing->count * sizeof(ts_node);
}

/* Returns the new node, or 0 if there is no room. */
static inline ts_ref ts_listing_append(ts_listing *listing, ts_node node) {
    if (listing->count == TS_MAX_NODES) return 0;
    listing->nodes[listing->count] = node;
    return listing->count++;
}

typedef struct {
    float lanes[8];
} ts_constant;

#endif
