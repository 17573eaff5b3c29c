#include "engine/spans.h"

#include <string.h>

#include "engine/survey.h"

enum {
    FEWEST_PIXELS = 1 << 15,
    SHORTEST_ROW = 512,
    FEWEST_STEPS_TO_STAGE = 10, /* with fewer, the extra copy costs what a loop saves */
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

static bool add_feed(ts_spans *spans, const ts_source *from) {
    const ts_blocks *blocks = spans->blocks;
    ts_feed *feed = &spans->recipe.feeds[spans->recipe.feed_count++];
    feed->array = from->array;
    feed->places = from->places;
    feed->bets = ts_survey(from->array, blocks->plan->kernels, blocks->call->pixels);
    /* A loop cannot tell a float64 direction of zero from one that is too small for a float. */
    bool zeros = from->array->type == TS_FLOAT64 && from->array->meaning == TS_DIRECTION &&
                 !(feed->bets & (TS_BET_UNIT | TS_BET_NOT_ZERO));
    feed->staged = zeros || !ts_can_feed(from->array) || !has_long_rows(from->array);
    if (feed->staged) spans->staged_floats += (size_t)from->array->width * TS_STAGED_PIXELS;
    if (!(feed->bets & TS_BET_USUAL)) spans->recipe.bets &= ~(unsigned)TS_BET_USUAL;
    /* A loop writes a group before it knows that it has won its bets, so it cannot work in place.
     */
    return from->array->data != blocks->call->output->data;
}

bool ts_spans_prepare(ts_spans *spans, const ts_blocks *blocks, ts_level level) {
    const ts_array *output = blocks->call->output;
    if (blocks->call->pixels < FEWEST_PIXELS || !ts_level_has_avx2(level) ||
        blocks->source_count > TS_MAX_FEEDS) {
        return false;
    }
    *spans = (ts_spans){
        blocks, {.plan = blocks->plan, .output_width = output->width, .bets = ~0U}, 0, 0};
    spans->staged_output = !blocks->packed_output || !has_long_rows(output);
    if (spans->staged_output) spans->staged_floats = (size_t)output->width * TS_STAGED_PIXELS;
    spans->recipe.streamed = blocks->streamed && !spans->staged_output &&
                             ts_pixels_to_line(output->data, output->width) < TS_GROUP;
    for (size_t i = 0; i < blocks->source_count; i++) {
        if (!add_feed(spans, &blocks->sources[i])) return false;
    }
    return !spans->staged_floats || blocks->plan->step_count >= FEWEST_STEPS_TO_STAGE;
}

/* Pixels that follow each other evenly in every array that is not staged. */
typedef struct {
    const char *feeds[TS_MAX_FEEDS];
    char *output;
    size_t pixels;
    size_t readable; /* of those, the ones that a loop can read without leaving a row */
} span;

static size_t fewer(size_t a, size_t b) { return a < b ? a : b; }

static span span_at(const ts_spans *spans, size_t first, size_t end) {
    size_t most = spans->staged_floats ? TS_STAGED_PIXELS : (size_t)TS_SPAN_GROUPS * TS_GROUP;
    size_t row = most;
    span s = {0};
    if (!spans->staged_output) s.output = ts_array_locate(spans->blocks->call->output, first, &row);
    s.readable = s.pixels = fewer(fewer(row, end - first), most);
    for (size_t i = 0; i < spans->recipe.feed_count; i++) {
        const ts_feed *feed = &spans->recipe.feeds[i];
        if (feed->staged) continue;
        s.feeds[i] = ts_array_locate(feed->array, first, &row);
        s.pixels = fewer(s.pixels, row);
        s.readable = fewer(s.readable, row - ts_reads_beyond(feed->array));
    }
    return s;
}

/* Converts pixels to planes of TS_STAGED_PIXELS floats, by way of four planes of a block. */
static void stage_feed(const ts_array *array, const ts_kernels *kernels, size_t first,
                       size_t pixels, float *planes, float *to) {
    for (size_t done = 0; done < pixels; done += TS_BLOCK) {
        size_t count = fewer(pixels - done, TS_BLOCK);
        ts_array_read(array, kernels, first + done, count, count, planes);
        for (size_t k = 0; k < (size_t)array->width; k++) {
            memcpy(to + k * TS_STAGED_PIXELS + done, planes + k * TS_BLOCK, count * sizeof(float));
        }
    }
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

static void run_groups(const ts_spans *spans, ts_cascade *cascade, float *scratch, span s,
                       size_t first, size_t groups) {
    const ts_blocks *blocks = spans->blocks;
    float *staged = scratch + blocks->scratch_floats;
    size_t pixels = groups * TS_GROUP;
    for (size_t i = 0; i < spans->recipe.feed_count; i++) {
        const ts_feed *feed = &spans->recipe.feeds[i];
        if (!feed->staged) continue;
        stage_feed(feed->array, blocks->plan->kernels, first, pixels, scratch, staged);
        s.feeds[i] = (const char *)staged;
        staged += (size_t)feed->array->width * TS_STAGED_PIXELS;
    }
    if (spans->staged_output) s.output = (char *)staged;
    const uint16_t *left = ts_cascade_run(cascade, &spans->recipe, s.feeds, s.output, &groups);
    if (spans->staged_output) ts_array_write(blocks->call->output, first, pixels, staged);
    if (groups) run_left_over(blocks, scratch, first, left, groups);
}

void ts_spans_run(const ts_spans *spans, ts_cascade *cascade, float *scratch, size_t first,
                  size_t end) {
    const ts_recipe *recipe = &spans->recipe;

    for (size_t done = 0; first < end; first += done) {
        span s = span_at(spans, first, end);
        size_t unaligned = recipe->streamed ? ts_pixels_to_line(s.output, recipe->output_width) : 0;
        size_t groups = unaligned ? 0 : s.readable / TS_GROUP;
        if (groups) {
            done = groups * TS_GROUP;
            run_groups(spans, cascade, scratch, s, first, groups);
        } else { /* up to where a group can start */
            done = unaligned == TS_GROUP ? s.pixels : unaligned ? unaligned : TS_GROUP;
            done = fewer(done, end - first);
            ts_blocks_run(spans->blocks, scratch, first, first + done);
        }
    }
}
