#include <windows.h>

#include <dbghelp.h>
#undef SEVERITY_ERROR /* Studio has its own. */

#include "app/studio/crash_dump.h"
#include "app/studio/folders.h"
#include "app/studio/log.h"
#include "base/names.h"

#include <signal.h>

enum {
    PATIENCE_MS = 60000,     /* The writer may hang on a lock that the crashed thread holds. */
    ABORT_CODE = 0x40000015, /* STATUS_FATAL_APP_EXIT */
};

/* All is made ready beforehand: a crashed program may have no heap, and its thread no stack. */
static struct {
    Path home;
    Path path;
    wchar_t wide_path[sizeof(Path)];
    __typeof__(MiniDumpWriteDump) *write;
    HANDLE has_crashed;
    HANDLE writer;
    LONG crash_count;
    MINIDUMP_EXCEPTION_INFORMATION exception;
} dump;

static DWORD WINAPI write_dump(void *unused) {
    (void)unused;
    WaitForSingleObject(dump.has_crashed, INFINITE);
    HANDLE file =
        CreateFileW(dump.wide_path, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    const bool written =
        file != INVALID_HANDLE_VALUE && dump.write(GetCurrentProcess(), GetCurrentProcessId(), file,
                                                   MiniDumpNormal, &dump.exception, NULL, NULL);
    CloseHandle(file);

    char text[sizeof(Path) + 64];
    snprintf(text, sizeof text, "Studio crashed with the code 0x%08lX, and %s %s",
             dump.exception.ExceptionPointers->ExceptionRecord->ExceptionCode,
             written ? "wrote" : "could not write", dump.path.text);
    log_add(dump.home.text, SEVERITY_ERROR, text);
    return 0;
}

/* Windows then reports the crash as it would any other. */
static LONG WINAPI on_exception(EXCEPTION_POINTERS *pointers) {
    if (InterlockedIncrement(&dump.crash_count) == 1) {
        dump.exception = (MINIDUMP_EXCEPTION_INFORMATION){GetCurrentThreadId(), pointers, FALSE};
        SetEvent(dump.has_crashed);
    }
    WaitForSingleObject(dump.writer, PATIENCE_MS);
    return EXCEPTION_CONTINUE_SEARCH;
}

/* A failed assertion raises no exception of its own. The signal comes from abort, on the thread that called
 * it.
 */
// NOLINTBEGIN(bugprone-signal-handler)
static void on_abort(int number) {
    (void)number;
    RaiseException(ABORT_CODE, EXCEPTION_NONCONTINUABLE, 0, NULL);
}
// NOLINTEND(bugprone-signal-handler)

/* Their names sort by time. */
static void remove_oldest(const char *folder) {
    Names dumps;
    Error ignored;
    if (names_matching(folder, "studio-*.dmp", &dumps, &ignored)) {
        for (size_t i = 0; i + MAX_CRASH_DUMPS <= dumps.count; i++) {
            platform_remove(path_join(folder, dumps.items[i]).text);
        }
        names_free(&dumps);
    }
}

static Path name_dump(const char *folder) {
    SYSTEMTIME now;
    GetSystemTime(&now);
    char name[80];
    snprintf(name, sizeof name, "studio-%04d%02d%02d-%02d%02d%02d-%u.dmp", now.wYear, now.wMonth, now.wDay,
             now.wHour, now.wMinute, now.wSecond, platform_process_id());
    return path_join(folder, name);
}

void crash_dump_arm(const char *home) {
    const Path relative = path_join(home, CRASH_FOLDER_NAME);
    Path folder;
    Error ignored;
    void *library = platform_load_library("dbghelp.dll");
    if (!home[0] || !library || !folder_create(relative.text, &ignored) ||
        !platform_absolute_path(relative.text, &folder)) {
        return;
    }
    remove_oldest(folder.text);
    dump.home = path_folder(folder.text);
    dump.path = name_dump(folder.text);
    MultiByteToWideChar(CP_UTF8, 0, dump.path.text, -1, dump.wide_path, sizeof(Path));
    dump.write = (__typeof__(dump.write))platform_find_symbol(library, "MiniDumpWriteDump");
    dump.has_crashed = CreateEventW(NULL, TRUE, FALSE, NULL);
    dump.writer = dump.write && dump.has_crashed ? CreateThread(NULL, 0, write_dump, NULL, 0, NULL) : NULL;
    if (dump.writer) {
        SetUnhandledExceptionFilter(on_exception);
        signal(SIGABRT, on_abort);
    }
}
