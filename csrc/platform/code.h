/* Memory for machine code. It is never writable and executable at once. */
#ifndef TS_CODE_H
#define TS_CODE_H

#include <stddef.h>

/* An executable copy, or NULL where the system does not allow one. */
void *ts_code_install(const void *bytes, size_t size);
void ts_code_remove(void *code, size_t size);

#endif
