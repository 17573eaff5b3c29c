/* The op list: X(name, arguments, results, table). Arguments and results are single floats per
 * pixel. This list makes the enum, the function table of each level and the table that Python
 * compiles against. The bodies are in the headers beside it. */
#ifndef TS_OPS_H
#define TS_OPS_H

#define TS_OPS(X)                                                                                  \
    X(add, 2, 1, NONE)                                                                             \
    X(subtract, 2, 1, NONE)                                                                        \
    X(multiply, 2, 1, NONE)                                                                        \
    X(divide, 2, 1, NONE)                                                                          \
    X(mad, 3, 1, NONE)                                                                             \
    X(negative, 1, 1, NONE)                                                                        \
    X(absolute, 1, 1, NONE)                                                                        \
    X(sign, 1, 1, NONE)                                                                            \
    X(minimum, 2, 1, NONE)                                                                         \
    X(maximum, 2, 1, NONE)                                                                         \
    X(saturate, 1, 1, NONE)                                                                        \
    X(floor, 1, 1, NONE)                                                                           \
    X(ceil, 1, 1, NONE)                                                                            \
    X(round, 1, 1, NONE)                                                                           \
    X(frac, 1, 1, NONE)                                                                            \
    X(mod, 2, 1, NONE)                                                                             \
    X(sqrt, 1, 1, NONE)                                                                            \
    X(power, 2, 1, NONE)                                                                           \
    X(exp, 1, 1, NONE)                                                                             \
    X(log, 1, 1, NONE)                                                                             \
    X(sin, 1, 1, NONE)                                                                             \
    X(cos, 1, 1, NONE)                                                                             \
    X(arccos, 1, 1, NONE)                                                                          \
    X(arctan2, 2, 1, NONE)                                                                         \
    X(less, 2, 1, NONE)                                                                            \
    X(less_equal, 2, 1, NONE)                                                                      \
    X(equal, 2, 1, NONE)                                                                           \
    X(not_equal, 2, 1, NONE)                                                                       \
    X(where, 3, 1, NONE)                                                                           \
    X(lerp, 3, 1, NONE)                                                                            \
    X(edges, 2, 2, NONE)                                                                           \
    X(smoothstep, 4, 1, NONE)                                                                      \
    X(normalize, 3, 3, NONE)                                                                       \
    X(length, 3, 1, NONE)                                                                          \
    X(dot, 6, 1, NONE)                                                                             \
    X(cosine, 6, 1, NONE)                                                                          \
    X(half_vector, 6, 3, NONE)                                                                     \
    X(ndoth, 9, 1, NONE)                                                                           \
    X(specular, 2, 1, NONE)                                                                        \
    X(highlight, 11, 1, NONE)                                                                      \
    X(rim, 6, 1, NONE)                                                                             \
    X(fresnel, 3, 1, NONE)                                                                         \
    X(hsv_to_rgb, 3, 3, NONE)                                                                      \
    X(laser, 6, 3, NONE)                                                                           \
    X(srgb_to_linear, 1, 1, NONE)                                                                  \
    X(linear_to_srgb, 1, 1, NONE)                                                                  \
    X(piecewise, 1, 4, PIECEWISE)                                                                  \
    X(sample, 6, 4, TEXTURE)

#define TS_OP_ENUM_(name, arguments, results, table) TS_OP_##name,
typedef enum { TS_OPS(TS_OP_ENUM_) TS_OP_COUNT } ts_op;

enum { TS_MAX_ARGUMENTS = 11, TS_MAX_RESULTS = 4 };

#endif
