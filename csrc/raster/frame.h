/* The state of one render, shared by the files of the rasterizer.
 *
 * A pass draws the scene through one lens: a shadow map's, and then the camera's. It has three
 * phases, each on all threads. Vertices are projected. Triangles are culled, clipped and listed
 * by tile. Each tile is then covered and shaded by one thread, in that thread's own memory. */
#ifndef TS_FRAME_H
#define TS_FRAME_H

#include <stdatomic.h>

#include "raster/lens.h"
#include "raster/render.h"

enum {
    TS_SUBPIXEL_BITS = 8,
    TS_PIXEL = 1 << TS_SUBPIXEL_BITS,
    /* Triangles are clipped this many pixels from the centre, so edges span under 2^23 units. */
    TS_GUARD = 16000,
    /* A triangle that spans fewer units than this has edge functions that fit in 32 bits. */
    TS_SMALL_SPAN = 1 << 15,
    TS_TILE = 64,
    TS_TILE_PIXELS = TS_TILE * TS_TILE,
    TS_MAX_CHUNKS = 64,
    TS_VERTICES_PER_TASK = 4096,
    TS_SHADOW_MAPS = 2,
};

/* Growable memory on a 64-byte boundary. It is kept from one render to the next, since fresh pages
 * would cost as much as a small render. */
typedef struct {
    void *data;
    size_t capacity;
} ts_buffer;

/* Which sides of the picture a vertex is beyond. */
enum {
    TS_OUT_LEFT = 1,
    TS_OUT_RIGHT = 2,
    TS_OUT_ABOVE = 4,
    TS_OUT_BELOW = 8,
    TS_OUT_NEAR = 16,
    TS_SHARP = 32, /* not a side: a mitred corner of a hull */
    TS_UNPROJECTED = 64
};

/* On the screen, with a depth key that is linear there and greater nearer: 1 / w under perspective,
 * and otherwise -w. If it needs clipping it is TS_UNPROJECTED, and holds x, y and w in view space.
 */
typedef struct {
    union {
        int32_t screen[2];
        float view[2];
    };
    float depth;
    int32_t code;
} ts_vertex;

/* Part of a clipped triangle. weights[k] gives its corner k in terms of the triangle's corners. */
typedef struct {
    ts_vertex corners[3];
    float weights[3][3];
    uint32_t triangle;
} ts_piece;

/* A triangle in a tile. With TS_PIECE set, the rest of `triangle` is a chunk and one of its pieces.
 */
typedef struct {
    uint32_t triangle, actor;
} ts_entry;
#define TS_PIECE 0x80000000U
enum { TS_PIECE_BITS = 25 };

typedef struct {
    ts_entry entry;
    uint32_t tile;
} ts_listing;

/* A run of triangles that one task has listed. Chunks and their entries are in drawing order. */
typedef struct {
    ts_buffer entries, starts, pieces; /* tile t has entries starts[t] up to starts[t + 1] */
} ts_chunk;

typedef struct {
    ts_plan plan;
    uint64_t reads; /* bit i: input i, where the last bit stands for all from there on */
    bool before_shadows;
} ts_routine;

typedef struct {
    const ts_style *style;
    ts_routine color, present, casts, vertex, width; /* those that it does not need are zero */
    bool cutout, cutout_shadow;                      /* `present` and `casts` vary */
    bool absent, shadowless;                         /* they are zero throughout */
    size_t varying_quads, varying_sides;
} ts_role;

/* A draw, made ready. */
typedef struct {
    const ts_draw *draw;
    const ts_mesh *mesh;
    const ts_role *role;
    ts_matrix placement, normal_matrix;   /* mesh to stage, and its inverse transpose */
    ts_float4 to_stage[3], to_normals[3]; /* the same as floats */
    ts_float4 to_tangents[3];             /* the placement without its size and position */
    ts_float4 normals_to_maps[3];         /* to the axes that the shadow maps share */
    ts_float4 axes[3];                    /* as columns, the object's own right, up and forward */
    int queue;
    bool mirrored, turned; /* `turned` is false where to_normals changes nothing */
    uint8_t maps;          /* bit i: it is drawn in shadow map i */
    float slack;           /* how far rounding may move its points on the stage */
    ts_float4 *varyings;   /* [side][quad][vertex] */
} ts_placed;

/* A draw in one pass. */
typedef struct {
    const ts_placed *placed;
    ts_float4 to_view[3], normals_to_view[3];
    size_t first_vertex, first_triangle;
} ts_actor;

/* Two planes of depth keys: see shadow_lookup.h. */
typedef struct {
    ts_lens lens;
    ts_float4 from_stage[3]; /* to the filter's first texel, and the depth key */

    float texels_per_unit;
    float *nearest, *averted;
    size_t pitch;
} ts_shadow_map;

/* One thread's memory. */
typedef struct {
    ts_buffer tile, registers, listings;
    ts_buffer entries, planes;                      /* per triangle of the tile */
    ts_buffer fragments[4], depths[2];              /* see tile_state.h */
    ts_buffer colors, sheets, spare_sheets, hiders; /* see composite.h */
} ts_slot;

typedef struct {
    ts_buffer roles, placed, actors, vertices, varyings, maps[TS_SHADOW_MAPS];
    ts_chunk chunks[TS_MAX_CHUNKS];
    ts_slot slots[TS_MAX_THREADS];
} ts_workspace;

typedef struct {
    const ts_scene *scene;
    ts_workspace *memory;
    ts_role *roles;
    ts_placed *placed;
    size_t placed_count, register_count, most_layers;
    double unit;
    ts_lens lens;
    ts_shadow_map maps[TS_SHADOW_MAPS]; /* the sharpest first */
    int map_count, slots;
    atomic_bool out_of_memory;
} ts_stage;

typedef struct {
    ts_stage *stage;
    const ts_lens *lens;
    const ts_shadow_map *map; /* the one being drawn, or NULL for the picture */
    const ts_actor *actors;   /* and one more, which holds the totals */
    size_t actor_count, chunk_count;
    ts_vertex *vertices;
    int samples, tile_side, tiles_across, tiles_down;
} ts_pass;

/* The three phases at one SIMD level. Their context is a ts_pass. */
typedef struct {
    ts_task project, list, draw;
} ts_phases;

/* Makes room for `size` bytes, keeping what is there. On failure, marks the stage and returns NULL.
 */
void *ts_grow(ts_stage *stage, ts_buffer *buffer, size_t size);
static inline void *ts_reserve(ts_stage *stage, ts_buffer *buffer, size_t size) {
    return size < buffer->capacity ? buffer->data : ts_grow(stage, buffer, size);
}
ts_workspace *ts_workspace_take(void);
void ts_workspace_return(ts_workspace *memory);

/* Fills in the roles, the placed draws and the camera's lens (stage.c). */
bool ts_stage_set(ts_stage *stage, const ts_kernels *kernels);
void ts_stage_clear(ts_stage *stage);

/* The last actor whose first vertex, or first triangle, is at most `index`. */
static inline const ts_actor *ts_actor_at(const ts_pass *pass, size_t index, bool vertex) {
    const ts_actor *actor = pass->actors;
    for (size_t span = pass->actor_count; span > 1; span -= span / 2) {
        const ts_actor *middle = actor + span / 2;
        if ((vertex ? middle->first_vertex : middle->first_triangle) <= index) actor = middle;
    }
    return actor;
}

/* Which side faces the lens follows from the sign of the area on the screen. Returns 1 if triangles
 * of positive area are drawn, plus 2 if those of negative area are. */
static inline int ts_drawn_sides(const ts_pass *pass, const ts_placed *placed) {
    ts_cull cull = pass->map ? TS_CULL_NONE : placed->role->style->cull;
    return cull == TS_CULL_NONE ? 3 : (cull == TS_CULL_BACK) != placed->mirrored ? 2 : 1;
}

/* One task's listing of triangles (listing.c). */
typedef struct {
    const ts_pass *pass;
    ts_buffer *listings;
    size_t chunk, count, piece_count;
} ts_lister;

/* Lists a triangle that is large, or needs clipping. */
void ts_list_awkward(ts_lister *lister, ts_entry entry);
void ts_sort_listings(const ts_lister *lister);

/* The first and the last pixel with a sample between two screen coordinates, for any integer type.
 * The four samples lie from 1/8 to 7/8 of the way across a pixel. */
#define TS_FIRST_PIXEL(low, samples) (((low) + ((samples) == 1 ? 127 : 31)) >> TS_SUBPIXEL_BITS)
#define TS_LAST_PIXEL(high, samples) (((high) - ((samples) == 1 ? 128 : 32)) >> TS_SUBPIXEL_BITS)
/* The tile of a pixel, without a division. Exact up to TS_MAX_SIDE. */
#define TS_TILE_OF(pixel, side) (((pixel) * (((1 << 20) + (side) - 1) / (side))) >> 20)

/* Sets up the shadow maps that the scene needs, without their memory (shadow_fit.c). */
void ts_fit_shadow_maps(ts_stage *stage);

/* The hull's offset at a sharp vertex, in widths on the screen (miter.c). `offset` comes in as the
 * normal's. */
void ts_miter(const ts_actor *actor, bool perspective, size_t vertex, int32_t sharp,
              float offset[2]);

/* Whether a triangle faces the lens before it is inflated. Mitring can turn such a triangle over,
 * and it would then show through the surface. */
bool ts_faces_lens(const ts_actor *actor, bool perspective, size_t triangle);

#endif
