/* What ts_render relies on. */
#include "raster/render.h"

static bool reads_tangent(const ts_program *program) {
    if (!program) return false;
    for (size_t at = 0; at < program->code_length;) {
        const ts_op_info *op = &ts_op_infos[program->code[at]];
        at += 1 + (op->table != TS_TABLE_NONE);
        for (int k = 0; k < op->arguments; k++, at++) {
            if (program->code[at] >= TS_IN_tangent && program->code[at] <= TS_IN_tangent_last)
                return true;
        }
    }
    for (size_t k = 0; k < program->output_count; k++) {
        if (program->outputs[k] >= TS_IN_tangent && program->outputs[k] <= TS_IN_tangent_last)
            return true;
    }
    return false;
}

bool ts_style_reads_tangent(const ts_style *style) {
    return reads_tangent(style->program) || reads_tangent(style->vertex) ||
           reads_tangent(style->width);
}

static bool fits(const ts_program *program, size_t fewest, size_t most) {
    return program->input_count == TS_INPUT_COUNT && program->output_count >= fewest &&
           program->output_count <= most;
}

static const char *check_style(const ts_scene *scene, const ts_style *style) {
    if (style->layer_count < 1 || style->layer_count > (style->ordered ? TS_MAX_LAYERS : 1)) {
        return "a wrong number of layers";
    }
    size_t outputs = TS_OUT_COLOR + (scene->pixels ? 4 * (size_t)style->layer_count : 0);
    for (size_t i = 0; i < scene->target_count; i++) outputs += (size_t)scene->targets[i].width;
    if (!style->program || !fits(style->program, outputs, outputs) ||
        (style->vertex && !fits(style->vertex, 1, TS_MAX_VARYINGS)) ||
        (style->width && !fits(style->width, 1, 1))) {
        return "a program with the wrong inputs or outputs";
    }
    return style->ordered && !scene->pixels ? "an ordered style without a picture" : NULL;
}

static bool is_key(int32_t key, size_t count) { return key >= -1 && key < (int64_t)count; }

static const char *check_draws(const ts_scene *scene) {
    size_t triangles = 0, vertices = 0;
    bool ordered = false;
    for (const ts_draw *draw = scene->draws; draw < scene->draws + scene->draw_count; draw++) {
        if ((size_t)draw->object >= scene->object_count ||
            (size_t)draw->style >= scene->style_count ||
            !is_key(draw->hides, scene->object_count) ||
            !is_key(draw->hidden_by, scene->object_count)) {
            return "a draw of something that is not there";
        }
        if (ordered && !scene->styles[draw->style].ordered)
            return "an ordered draw that is not last";
        ordered = scene->styles[draw->style].ordered;
        triangles += scene->meshes[draw->object]->triangle_count;
        vertices += scene->meshes[draw->object]->vertex_count + TS_MESH_PADDING;
    }
    return triangles > INT32_MAX || vertices > INT32_MAX ? "too many triangles or vertices" : NULL;
}

const char *ts_scene_check(const ts_scene *scene) {
    int factor = scene->supersample;
    if (factor < 1 || factor > TS_MAX_SUPERSAMPLE || (scene->samples != 1 && scene->samples != 4) ||
        scene->width < 1 || scene->width > TS_MAX_SIDE / factor || scene->height < 1 ||
        scene->height > TS_MAX_SIDE / factor) {
        return "a wrong size or number of samples";
    }
    if (scene->pixels ? scene->target_count != 0 : factor * scene->samples != 1) {
        return "targets beside a picture, or with several samples";
    }
    for (size_t i = 0; i < scene->target_count; i++) {
        if (scene->targets[i].width < 1 || scene->targets[i].width > 4) return "a target too wide";
    }
    for (size_t i = 0; i < scene->style_count; i++) {
        const char *problem = check_style(scene, &scene->styles[i]);
        if (problem) return problem;
    }
    return check_draws(scene);
}
