/* Draws a list of meshes. Everything is borrowed for the length of the call. */
#ifndef TS_RENDER_H
#define TS_RENDER_H

#include "engine/plan.h"
#include "platform/pool.h"
#include "raster/mesh.h"

enum { TS_MAX_SIDE = 16384, TS_MAX_SUPERSAMPLE = 8, TS_MAX_LAYERS = 8, TS_MAX_VARYINGS = 32 };

/* The inputs of every program that the rasterizer runs: X(name, width). Directions are in world
 * space and of any length. `normal` and `tangent` belong to the front side. `*_dx` and `*_dy` are
 * the change per pixel. The outputs of a style's vertex program follow, TS_MAX_VARYINGS of them. */
/* clang-format off */
#define TS_SURFACE_INPUTS(X) \
    X(normal, 3) X(view, 3) X(position, 3) X(depth, 1) X(shadow, 1) X(front_facing, 1) \
    X(uv, 2) X(uv_dx, 2) X(uv_dy, 2) X(uv2, 2) X(uv2_dx, 2) X(uv2_dy, 2) \
    X(tangent, 4) X(vertex_color, 4) X(right, 3) X(up, 3) X(forward, 3) X(object_id, 1) \
    X(light, 3) X(light_color, 3) X(ambient, 3) X(time, 1)
/* clang-format on */
#define TS_INPUT_ENUM_(name, width) TS_IN_##name, TS_IN_##name##_last = TS_IN_##name + (width) - 1,
enum {
    TS_SURFACE_INPUTS(TS_INPUT_ENUM_) TS_IN_varyings,
    TS_INPUT_COUNT = TS_IN_varyings + TS_MAX_VARYINGS
};

/* The outputs of a style's program: nonzero where the surface is there, and where it casts a
 * shadow; then RGBA for each layer, or the numbers of each ts_target. */
enum { TS_OUT_PRESENT, TS_OUT_CASTS, TS_OUT_COLOR };

typedef enum { TS_OPAQUE, TS_ALPHA, TS_ADD, TS_MULTIPLY, TS_SCREEN } ts_blend;
typedef enum { TS_CULL_NONE, TS_CULL_BACK, TS_CULL_FRONT } ts_cull;

/* How some surfaces are drawn. */
typedef struct {
    const ts_program *program;
    const ts_program *vertex; /* gives the varyings; may be NULL */
    const ts_program *width;  /* scales the hull at each vertex; may be NULL */
    float ambient[3];
    double hull;        /* above 0, the mesh is inflated by this many pixels... */
    bool hull_in_world; /* ...or world units */
    ts_cull cull;
    bool receives_shadow;
    /* Ordered surfaces go over the others, sorted per sample by queue, depth and draw. The others
     * have one opaque layer. */
    bool ordered, writes_depth;
    int queue, layer_count;
    uint8_t blends[TS_MAX_LAYERS];
} ts_style;

/* At equal depth the later draw wins. Ordered draws must come last. */
typedef struct {
    int32_t object, style; /* an index into the meshes and transforms, and one into the styles */
    int32_t casts_shadow;
    /* A depth-only pass among ordered draws: one that is `hidden_by` a key is left out behind any
     * that `hides` that key. Keys are objects' indices, or -1. */
    int32_t hides, hidden_by;
} ts_draw;

typedef struct {
    double target[3], axes[3][3]; /* right, up and back */
    double distance;              /* from the eye to the target */
    double height;                /* of the picture at the target, in world units */
    double nearest, farthest;     /* from the eye */
    bool perspective;
} ts_camera;

typedef struct {
    float *data; /* `width` (1 to 4) floats a pixel; left as it is where nothing is drawn */
    int width;
} ts_target;

typedef struct {
    const ts_mesh *const *meshes; /* with the tangents and hulls that their styles use */
    const double *transforms;     /* row-major 4 x 4 */
    const double *frames; /* the same, for the axes that looks see; NULL for the transforms */
    const ts_style *styles;
    const ts_draw *draws;
    size_t object_count, style_count, draw_count;
    ts_camera camera;
    double light[3]; /* a unit vector, or zero */
    float light_color[3], time;
    float background[4]; /* alpha is 0 or 1, and clear is black */
    bool shadows;
    int width, height; /* times `supersample`, at most TS_MAX_SIDE */
    int samples;       /* 1 or 4 */
    int supersample;
    /* Either `pixels`: RGBA with straight alpha, as floats or as bytes, which `encode` makes sRGB.
     * Or `targets`, with one sample, no supersampling and no ordered style. */
    void *pixels;
    bool floats, encode;
    const ts_target *targets;
    size_t target_count;
} ts_scene;

/* Returns NULL if a scene is safe to render, or else what is wrong. */
const char *ts_scene_check(const ts_scene *scene);

/* Whether a style's programs may read the tangent. */
bool ts_style_reads_tangent(const ts_style *style);

/* Needs the kernels' floating-point mode. */
ts_status ts_render(const ts_scene *scene, ts_level level, ts_interrupt *interrupt);

#endif
