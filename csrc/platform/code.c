#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for MAP_ANONYMOUS */
#include "platform/code.h"

#include <string.h>

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

void *ts_code_install(const void *bytes, size_t size) {
    void *code = VirtualAlloc(NULL, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
    DWORD before;
    if (!code) return NULL;
    memcpy(code, bytes, size);
    if (VirtualProtect(code, size, PAGE_EXECUTE_READ, &before) &&
        FlushInstructionCache(GetCurrentProcess(), code, size)) {
        return code;
    }
    ts_code_remove(code, size);
    return NULL;
}

void ts_code_remove(void *code, __attribute__((unused)) size_t size) {
    VirtualFree(code, 0, MEM_RELEASE);
}

#else

#include <sys/mman.h>

void *ts_code_install(const void *bytes, size_t size) {
    void *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED) return NULL;
    memcpy(code, bytes, size);
    if (mprotect(code, size, PROT_READ | PROT_EXEC) == 0) return code;
    ts_code_remove(code, size);
    return NULL;
}

void ts_code_remove(void *code, size_t size) { munmap(code, size); }

#endif
