#include "engine/run.h"

enum { MIP_ROWS = 32 };

typedef struct {
    const ts_kernels *kernels;
    const ts_texture *texture;
    void *texels;
    int level, height;
} mip_job;

static void reduce_rows(void *context, size_t index, int slot) {
    const mip_job *job = context;
    int first = (int)index * MIP_ROWS, last = first + MIP_ROWS;
    (void)slot;
    job->kernels->reduce(job->texture, job->texels, job->level, first,
                         last < job->height ? last : job->height);
}

void ts_build_mipmaps(const ts_texture *texture, void *texels, ts_level level) {
    mip_job job = {ts_kernels_at(level), texture, texels, 0, 0};
    for (job.level = 1; job.level < texture->levels; job.level++) {
        job.height = ts_level_side(texture->height, job.level);
        size_t tasks = (size_t)(job.height + MIP_ROWS - 1) / MIP_ROWS;
        ts_parallel(reduce_rows, &job, tasks, toonshade_get_num_threads(), NULL);
    }
}
