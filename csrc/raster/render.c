/* Runs the passes of a render. */
#include "raster/render.h"

#include "platform/memory.h"
#include "raster/frame.h"

#define DECLARE_LEVEL(name) extern const ts_phases ts_phases_##name;
TS_LEVELS(DECLARE_LEVEL)
#define LEVEL_ENTRY(name) &ts_phases_##name,
static const ts_phases *const PHASES[] = {TS_LEVELS(LEVEL_ENTRY)};

enum { FEWEST_PER_CHUNK = 1024 };

static bool cast_actors(ts_pass *pass) {
    ts_stage *stage = pass->stage;
    ts_actor *actor =
        ts_reserve(stage, &stage->memory->actors, (stage->placed_count + 1) * sizeof *actor);
    if (!actor) return false;
    pass->actors = actor;
    actor->first_vertex = actor->first_triangle = 0;
    for (const ts_placed *placed = stage->placed; placed < stage->placed + stage->placed_count;
         placed++) {
        if (pass->map && !(placed->maps >> (pass->map - stage->maps) & 1)) continue;
        ts_matrix to_view = ts_compose(&pass->lens->from_stage, &placed->placement);
        ts_matrix normals = ts_compose(&pass->lens->from_stage, &placed->normal_matrix);
        actor->placed = placed;
        ts_round_matrix(&to_view, actor->to_view);
        ts_round_matrix(&normals, actor->normals_to_view);
        actor[1].first_vertex =
            actor->first_vertex + ts_round_up(placed->mesh->vertex_count, TS_MESH_PADDING);
        actor[1].first_triangle = actor->first_triangle + placed->mesh->triangle_count;
        actor++;
    }
    pass->actor_count = (size_t)(actor - pass->actors);
    pass->vertices =
        ts_reserve(stage, &stage->memory->vertices, actor->first_vertex * sizeof(ts_vertex));
    return pass->vertices != NULL;
}

static bool run_phase(ts_pass *pass, ts_task task, size_t count, ts_interrupt *interrupt) {
    return ts_parallel(task, pass, count, pass->stage->slots, interrupt) &&
           !pass->stage->out_of_memory;
}

static bool run_pass(ts_stage *stage, const ts_shadow_map *map, const ts_phases *phases,
                     ts_interrupt *interrupt) {
    int factor = map ? 1 : stage->scene->supersample;
    ts_pass pass = {.stage = stage, .map = map, .lens = map ? &map->lens : &stage->lens};
    pass.samples = map ? 1 : stage->scene->samples;
    pass.tile_side = TS_TILE / factor * factor;
    pass.tiles_across = (pass.lens->width + pass.tile_side - 1) / pass.tile_side;
    pass.tiles_down = (pass.lens->height + pass.tile_side - 1) / pass.tile_side;
    if (!cast_actors(&pass)) return false;
    const ts_actor *totals = &pass.actors[pass.actor_count];
    size_t most_chunks =
        stage->slots < TS_MAX_CHUNKS / 8 ? 8 * (size_t)stage->slots : TS_MAX_CHUNKS;
    pass.chunk_count = (totals->first_triangle + FEWEST_PER_CHUNK - 1) / FEWEST_PER_CHUNK;
    if (pass.chunk_count > most_chunks) pass.chunk_count = most_chunks;
    size_t vertex_tasks = (totals->first_vertex + TS_VERTICES_PER_TASK - 1) / TS_VERTICES_PER_TASK;
    size_t tiles = (size_t)pass.tiles_across * (size_t)pass.tiles_down;
    return run_phase(&pass, phases->project, vertex_tasks, interrupt) &&
           run_phase(&pass, phases->list, pass.chunk_count, interrupt) &&
           run_phase(&pass, phases->draw, tiles, interrupt);
}

static bool run_passes(ts_stage *stage, const ts_phases *phases, ts_interrupt *interrupt) {
    if (stage->scene->shadows) ts_fit_shadow_maps(stage);
    for (int i = 0; i < stage->map_count; i++) {
        ts_shadow_map *map = &stage->maps[i];
        map->pitch = ts_round_up((size_t)map->lens.width, TS_TILE) + 16; /* not a power of two */
        size_t texels = map->pitch * (size_t)map->lens.height;
        map->nearest = ts_reserve(stage, &stage->memory->maps[i], 2 * texels * sizeof(float));
        if (!map->nearest) return false;
        map->averted = map->nearest + texels;
        if (!run_pass(stage, map, phases, interrupt)) return false;
    }
    return run_pass(stage, NULL, phases, interrupt);
}

ts_status ts_render(const ts_scene *scene, ts_level level, ts_interrupt *interrupt) {
    ts_stage stage = {
        .scene = scene, .memory = ts_workspace_take(), .slots = toonshade_get_num_threads()};
    if (!stage.memory) return TS_NO_MEMORY;
    bool done =
        ts_stage_set(&stage, ts_kernels_at(level)) && run_passes(&stage, PHASES[level], interrupt);
    ts_stage_clear(&stage);
    ts_workspace_return(stage.memory);
    return done ? TS_OK : interrupt && interrupt->stopped ? TS_INTERRUPTED : TS_NO_MEMORY;
}
