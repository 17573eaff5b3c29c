/* The memory that renders reuse. */
#include <string.h>

#include "platform/memory.h"
#include "raster/frame.h"

enum { MOST_KEPT = 192 << 20 };

static _Atomic(ts_workspace *) idle;

void *ts_grow(ts_stage *stage, ts_buffer *buffer, size_t size) {
    size_t capacity = size + size / 2 + 4096;
    void *data = stage->out_of_memory ? NULL : ts_allocate(capacity);
    if (!data) {
        stage->out_of_memory = true;
        return NULL;
    }
    if (buffer->capacity) memcpy(data, buffer->data, buffer->capacity);
    ts_release(buffer->data);
    *buffer = (ts_buffer){data, capacity};
    return data;
}

ts_workspace *ts_workspace_take(void) {
    ts_workspace *memory = atomic_exchange(&idle, NULL);
    return memory ? memory : calloc(1, sizeof *memory);
}

void ts_workspace_return(ts_workspace *memory) {
    ts_buffer *buffers = (ts_buffer *)memory; /* it is made of nothing else */
    size_t count = sizeof *memory / sizeof *buffers, total = 0;
    for (size_t i = 0; i < count; i++) total += buffers[i].capacity;
    if (total <= MOST_KEPT) buffers = (ts_buffer *)atomic_exchange(&idle, memory);
    for (size_t i = 0; buffers && i < count; i++) ts_release(buffers[i].data);
    free(buffers);
}
