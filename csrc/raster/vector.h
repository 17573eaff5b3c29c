/* Three floats at a time, for the work that is done once per mesh or only for a few vertices. */
#ifndef TS_VECTOR_H
#define TS_VECTOR_H

#include <math.h>

typedef struct {
    float x, y, z;
} vec3;

static inline vec3 vec3_at(const float *p) { return (vec3){p[0], p[1], p[2]}; }
static inline void vec3_put(float *p, vec3 v) {
    p[0] = v.x;
    p[1] = v.y;
    p[2] = v.z;
}
static inline vec3 vec3_add(vec3 a, vec3 b) { return (vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline vec3 vec3_sub(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline vec3 vec3_scale(vec3 a, float k) { return (vec3){a.x * k, a.y * k, a.z * k}; }
static inline float vec3_dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline vec3 vec3_cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
static inline int vec3_is_zero(vec3 a) { return a.x == 0 && a.y == 0 && a.z == 0; }

/* Of any finite length. Zero stays zero. */
static inline vec3 vec3_unit(vec3 a) {
    double square = (double)a.x * a.x + (double)a.y * a.y + (double)a.z * a.z;
    double k = square > 0 ? 1 / sqrt(square) : 0;
    return (vec3){(float)(a.x * k), (float)(a.y * k), (float)(a.z * k)};
}

#endif
