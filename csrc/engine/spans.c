#include "engine/spans.h"

#include "engine/survey.h"

enum {
    FEWEST_PIXELS = 1 << 15,
    SHORTEST_ROW = 256,
    BRIDGED_GROUPS = 4, /* the kernels take a chunk at a time, so a smaller gap is done again */
};

size_t ts_pixels_to_line(const char *at, int width) {
    size_t count = 0;
    while (count < TS_GROUP && ((uintptr_t)at + count * (size_t)width * sizeof(float)) % 64)
        count++;
    return count;
}

static bool has_long_rows(const ts_array *array) {
    return array->shape[array->axes - 1] >= SHORTEST_ROW;
}

/* A loop writes a group before it knows that it has won its bets, so it cannot work in place. */
static bool suits(const ts_array *input, const ts_array *output) {
    return ts_can_feed(input) && has_long_rows(input) && input->data != output->data;
}

bool ts_spans_prepare(ts_recipe *recipe, const ts_blocks *blocks, ts_level level) {
    const ts_array *output = blocks->call->output;
    if (blocks->call->pixels < FEWEST_PIXELS || !ts_level_has_avx2(level) ||
        !blocks->packed_output || !has_long_rows(output) || blocks->source_count > TS_MAX_FEEDS) {
        return false;
    }

    *recipe = (ts_recipe){.plan = blocks->plan, .feed_count = blocks->source_count, .bets = ~0U};
    recipe->output_width = output->width;
    recipe->streamed =
        blocks->streamed && ts_pixels_to_line(output->data, output->width) < TS_GROUP;
    for (size_t i = 0; i < blocks->source_count; i++) {
        const ts_source *from = &blocks->sources[i];
        if (!suits(from->array, output)) return false;
        unsigned bets = ts_survey(from->array, blocks->call->pixels);
        recipe->feeds[i] = (ts_feed){from->array, from->places, bets};
        if (!(bets & TS_BET_USUAL)) recipe->bets &= ~(unsigned)TS_BET_USUAL;
    }
    return true;
}

/* Pixels that follow each other evenly in every array. */
typedef struct {
    const char *feeds[TS_MAX_FEEDS];
    char *output;
    size_t pixels;
    size_t readable; /* of those, the ones that a loop can read without leaving a row */
} span;

static size_t fewer(size_t a, size_t b) { return a < b ? a : b; }

static span span_at(const ts_blocks *blocks, const ts_recipe *recipe, size_t first, size_t end) {
    span s;
    size_t row;
    s.output = ts_array_locate(blocks->call->output, first, &row);
    s.readable = s.pixels = fewer(fewer(row, end - first), (size_t)TS_SPAN_GROUPS * TS_GROUP);
    for (size_t i = 0; i < recipe->feed_count; i++) {
        s.feeds[i] = ts_array_locate(recipe->feeds[i].array, first, &row);
        s.pixels = fewer(s.pixels, row);
        s.readable = fewer(s.readable, row - ts_reads_beyond(recipe->feeds[i].array));
    }
    return s;
}

static void run_left_over(const ts_blocks *blocks, float *scratch, size_t first,
                          const uint16_t *groups, size_t count) {
    bool left[TS_SPAN_GROUPS] = {0};
    for (size_t i = 0; i < count; i++) left[groups[i]] = true;
    for (size_t start = 0; start < TS_SPAN_GROUPS; start++) {
        if (!left[start]) continue;
        size_t last = start;
        for (size_t i = start; i < TS_SPAN_GROUPS && i <= last + BRIDGED_GROUPS; i++) {
            if (left[i]) last = i;
        }
        ts_blocks_run(blocks, scratch, first + start * TS_GROUP, first + (last + 1) * TS_GROUP);
        start = last;
    }
}

void ts_spans_run(const ts_blocks *blocks, const ts_recipe *recipe, ts_cascade *cascade,
                  float *scratch, size_t first, size_t end) {
    for (size_t done = 0; first < end; first += done) {
        span s = span_at(blocks, recipe, first, end);
        size_t unaligned = recipe->streamed ? ts_pixels_to_line(s.output, recipe->output_width) : 0;
        size_t groups = unaligned ? 0 : s.readable / TS_GROUP;
        if (groups) {
            done = groups * TS_GROUP;
            const uint16_t *left = ts_cascade_run(cascade, recipe, s.feeds, s.output, &groups);
            if (groups) run_left_over(blocks, scratch, first, left, groups);
        } else { /* up to where a group can start */
            done = unaligned == TS_GROUP ? s.pixels : unaligned ? unaligned : TS_GROUP;
            done = fewer(done, end - first);
            ts_blocks_run(blocks, scratch, first, first + done);
        }
    }
}
