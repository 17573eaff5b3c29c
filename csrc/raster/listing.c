/* The scalar side of listing triangles by tile: clipping, large triangles, and the final sort. */
#include <math.h>
#include <string.h>

#include "raster/frame.h"

enum { CLIP_PLANES = 5, MOST_CORNERS = 3 + 2 * CLIP_PLANES };

static int smaller(int a, int b) { return a < b ? a : b; }
static int larger(int a, int b) { return a > b ? a : b; }

/* The x range of a triangle between two heights. */
static void extent_in_band(const ts_vertex *const v[3], double top, double bottom, double x[2]) {
    x[0] = INFINITY;
    x[1] = -INFINITY;
    for (int k = 0; k < 3; k++) {
        const int32_t *a = v[k]->screen, *b = v[(k + 1) % 3]->screen;
        double from = smaller(a[1], b[1]), to = larger(a[1], b[1]);
        if (from == to || to < top || from > bottom) continue;
        double slope = (double)(b[0] - a[0]) / (b[1] - a[1]);
        for (int end = 0; end < 2; end++) {
            double y = end ? (to < bottom ? to : bottom) : (from > top ? from : top);
            double at = a[0] + slope * (y - a[1]);
            x[0] = at < x[0] ? at : x[0];
            x[1] = at > x[1] ? at : x[1];
        }
    }
}

/* Lists only the tiles that it crosses, so a long thin triangle costs its length. */
static bool list_projected(ts_lister *lister, const ts_vertex *const v[3], ts_entry entry) {
    const ts_pass *pass = lister->pass;
    const int32_t *a = v[0]->screen, *b = v[1]->screen, *c = v[2]->screen;
    int64_t area = (int64_t)(b[0] - a[0]) * (c[1] - a[1]) - (int64_t)(b[1] - a[1]) * (c[0] - a[0]);
    if (!area || !(ts_drawn_sides(pass, pass->actors[entry.actor].placed) & (area > 0 ? 1 : 2)))
        return false;
    int side = pass->tile_side, samples = pass->samples;
    int top = larger(TS_FIRST_PIXEL(smaller(a[1], smaller(b[1], c[1])), samples), 0);
    int bottom =
        smaller(TS_LAST_PIXEL(larger(a[1], larger(b[1], c[1])), samples), pass->lens->height - 1);
    size_t before = lister->count;
    for (int row = top / side; top <= bottom && row <= bottom / side; row++) {
        double x[2];
        extent_in_band(v, row * side * TS_PIXEL, (row + 1) * side * TS_PIXEL, x);
        if (x[0] > x[1]) continue;
        int left = larger(TS_FIRST_PIXEL((int)x[0] - 1, samples), 0);
        int right = smaller(TS_LAST_PIXEL((int)x[1] + 1, samples), pass->lens->width - 1);
        size_t room = (lister->count + (size_t)pass->tiles_across) * sizeof(ts_listing);
        ts_listing *listings = ts_reserve(pass->stage, lister->listings, room);
        for (int column = left / side; listings && left <= right && column <= right / side;
             column++) {
            listings[lister->count++] =
                (ts_listing){entry, (uint32_t)(row * pass->tiles_across + column)};
        }
    }
    return lister->count > before;
}

/* x and y are in pixels from the centre, times w under perspective. */
typedef struct {
    double x, y, w, weights[3];
    const ts_vertex *projected; /* its place on the screen, if it has one already */
} corner;

static corner unproject(const ts_lens *lens, const ts_vertex *v, int k) {
    corner c = {.weights = {k == 0, k == 1, k == 2}};
    if (v->code & TS_UNPROJECTED) {
        c.x = (double)v->view[0] * lens->focal;
        c.y = (double)v->view[1] * lens->focal;
        c.w = v->depth;
        return c;
    }
    c.w = lens->perspective ? 1.0 / v->depth : -v->depth;
    c.x = ((double)v->screen[0] / TS_PIXEL - lens->width / 2.0) * (lens->perspective ? c.w : 1);
    c.y = ((double)v->screen[1] / TS_PIXEL - lens->height / 2.0) * (lens->perspective ? c.w : 1);
    c.projected = v;
    return c;
}

static double inside_by(const ts_lens *lens, const corner *c, int plane) {
    double guard = TS_GUARD * (lens->perspective ? c->w : 1), at = plane & 1 ? c->x : c->y;
    double distance = plane == 0 ? c->w - lens->nearest : plane <= 2 ? guard - at : guard + at;
    return c->projected && distance < 0 ? 0 : distance;
}

/* Sutherland and Hodgman 1974. Each crossing is found from its inner end, so that two triangles
 * cut their shared edge at the very same point. */
static int clip_to_plane(const ts_lens *lens, int plane, const corner *from, int count,
                         corner *to) {
    int kept = 0;
    for (int i = 0; i < count && kept + 2 <= MOST_CORNERS; i++) {
        const corner *ends[2] = {&from[i], &from[(i + 1) % count]};
        double by[2] = {inside_by(lens, ends[0], plane), inside_by(lens, ends[1], plane)};
        if (by[0] >= 0) to[kept++] = from[i];
        if ((by[0] >= 0) == (by[1] >= 0)) continue;
        int inner = by[0] >= 0 ? 0 : 1;
        const corner *a = ends[inner], *b = ends[1 - inner];
        double t = by[inner] / (by[inner] - by[1 - inner]);
        corner *c = &to[kept++];
        *c = (corner){.x = a->x + t * (b->x - a->x), .y = a->y + t * (b->y - a->y)};
        c->w = plane == 0 ? lens->nearest : a->w + t * (b->w - a->w);
        for (int k = 0; k < 3; k++)
            c->weights[k] = a->weights[k] + t * (b->weights[k] - a->weights[k]);
    }
    return kept;
}

static int32_t snap(double pixels, int side) {
    pixels = pixels > -TS_GUARD ? (pixels < TS_GUARD ? pixels : TS_GUARD) : -TS_GUARD;
    return (int32_t)floor(pixels * TS_PIXEL + 0.5) + side * (TS_PIXEL / 2);
}

static ts_vertex project(const ts_lens *lens, const corner *c) {
    if (c->projected) return *c->projected;
    double k = lens->perspective ? 1 / fmax(c->w, lens->nearest) : 1;
    return (ts_vertex){.screen = {snap(c->x * k, lens->width), snap(c->y * k, lens->height)},
                       .depth = (float)(lens->perspective ? k : -c->w)};
}

static void list_clipped(ts_lister *lister, const ts_vertex *const v[3], ts_entry entry) {
    const ts_pass *pass = lister->pass;
    ts_buffer *pieces = &pass->stage->memory->chunks[lister->chunk].pieces;
    corner polygons[2][MOST_CORNERS];
    int count = 3;
    for (int k = 0; k < 3; k++) {
        polygons[0][k] = unproject(pass->lens, v[k], k);
        if (!isfinite(polygons[0][k].x + polygons[0][k].y + polygons[0][k].w)) return;
    }
    for (int plane = 0; plane < CLIP_PLANES; plane++) {
        count =
            clip_to_plane(pass->lens, plane, polygons[plane % 2], count, polygons[1 - plane % 2]);
    }
    for (int i = 2; i < count; i++) {
        if (lister->piece_count >> TS_PIECE_BITS) pass->stage->out_of_memory = true;
        ts_piece *piece =
            ts_reserve(pass->stage, pieces, (lister->piece_count + 1) * sizeof *piece);
        if (pass->stage->out_of_memory) return;
        piece += lister->piece_count;
        piece->triangle = entry.triangle;
        for (int k = 0; k < 3; k++) {
            const corner *c = &polygons[CLIP_PLANES % 2][k ? i - 2 + k : 0];
            piece->corners[k] = project(pass->lens, c);
            for (int j = 0; j < 3; j++) piece->weights[k][j] = (float)c->weights[j];
        }
        const ts_vertex *corners[3] = {piece->corners, piece->corners + 1, piece->corners + 2};
        uint32_t name = TS_PIECE | (uint32_t)(lister->chunk << TS_PIECE_BITS | lister->piece_count);
        lister->piece_count += list_projected(lister, corners, (ts_entry){name, entry.actor});
    }
}

void ts_list_awkward(ts_lister *lister, ts_entry entry) {
    const ts_actor *actor = &lister->pass->actors[entry.actor];
    const int32_t *indices = actor->placed->mesh->indices + 3 * (size_t)entry.triangle;
    const ts_vertex *vertices = lister->pass->vertices + actor->first_vertex;
    const ts_vertex *v[3] = {vertices + indices[0], vertices + indices[1], vertices + indices[2]};
    if ((v[0]->code | v[1]->code | v[2]->code) & TS_UNPROJECTED) {
        list_clipped(lister, v, entry);
    } else {
        list_projected(lister, v, entry);
    }
}

void ts_sort_listings(const ts_lister *lister) {
    ts_stage *stage = lister->pass->stage;
    ts_chunk *chunk = &stage->memory->chunks[lister->chunk];
    size_t tiles = (size_t)lister->pass->tiles_across * (size_t)lister->pass->tiles_down;
    if (lister->count > UINT32_MAX) stage->out_of_memory = true;
    uint32_t *starts = ts_reserve(stage, &chunk->starts, (tiles + 2) * sizeof *starts);
    ts_entry *entries = ts_reserve(stage, &chunk->entries, lister->count * sizeof *entries);
    const ts_listing *listings = lister->listings->data;
    if (stage->out_of_memory) return;
    memset(starts, 0, (tiles + 2) * sizeof *starts);
    for (size_t i = 0; i < lister->count; i++) starts[listings[i].tile + 2]++;
    for (size_t tile = 0; tile < tiles; tile++) starts[tile + 2] += starts[tile + 1];
    for (size_t i = 0; i < lister->count; i++)
        entries[starts[listings[i].tile + 1]++] = listings[i].entry;
}
