/* Minidumps. The program starts itself again, to crash in the way that its argument names. */
#include <windows.h>

#include <dbghelp.h>
#undef SEVERITY_ERROR /* Studio has its own. */

#include "app/studio/crash_dump.h"
#include "app/studio/folders.h"
#include "app/studio/log.h"
#include "base/names.h"
#include "tests/support/testing.h"

#include <pthread.h>
#include <wchar.h>

static void *write_to_nowhere(void *nowhere) {
    *(volatile int *)nowhere = 1;
    return NULL;
}

static void crash(const char *way) {
    SetErrorMode(SEM_NOGPFAULTERRORBOX);
    crash_dump_arm(default_home().text);
    if (strcmp(way, "abort") == 0) {
        abort();
    }
    pthread_t worker;
    pthread_create(&worker, NULL, write_to_nowhere, NULL);
    pthread_join(worker, NULL);
}

static void run_victim(const Path *home, const wchar_t *way) {
    wchar_t program[MAX_PATH];
    wchar_t line[64] = L"victim ";
    wmemcpy(line + wcslen(line), way, wcslen(way));
    GetModuleFileNameW(NULL, program, MAX_PATH);
    wchar_t wide_home[sizeof(Path)];
    MultiByteToWideChar(CP_UTF8, 0, home->text, -1, wide_home, sizeof(Path));
    SetEnvironmentVariableW(L"NONIUS_HOME", wide_home);
    PROCESS_INFORMATION victim;
    assert_true(CreateProcessW(program, line, NULL, NULL, FALSE, 0, NULL, NULL,
                               &(STARTUPINFOW){.cb = sizeof(STARTUPINFOW)}, &victim));
    WaitForSingleObject(victim.hProcess, INFINITE);
    DWORD status = 0;
    GetExitCodeProcess(victim.hProcess, &status);
    CloseHandle(victim.hThread);
    CloseHandle(victim.hProcess);
    assert_int_not_equal(status, 0);
}

static const void *find_stream(const Bytes *dump, MINIDUMP_STREAM_TYPE type) {
    const MINIDUMP_HEADER *header = (const MINIDUMP_HEADER *)dump->data;
    assert_memory_equal(header, "MDMP", 4);
    const MINIDUMP_DIRECTORY *streams = (const MINIDUMP_DIRECTORY *)(dump->data + header->StreamDirectoryRva);
    for (ULONG32 i = 0; i < header->NumberOfStreams; i++) {
        if (streams[i].StreamType == type) {
            return dump->data + streams[i].Location.Rva;
        }
    }
    test_fail(__FILE__, __LINE__, "the dump has no stream %d", (int)type);
}

/* Checks the newest, and returns how many there are. */
static size_t check_dump(const Path *home, DWORD code) {
    Names dumps;
    Bytes dump;
    Bytes log;
    Error error;
    assert_succeeds(names_matching(home->text, CRASH_FOLDER_NAME "/*.dmp", &dumps, &error), error);
    CHECK(dumps.count > 0, "there is no dump");
    const char *newest = dumps.items[dumps.count - 1];
    assert_succeeds(file_read(path_join(home->text, newest).text, UINT32_MAX, &dump, &error), error);
    const MINIDUMP_EXCEPTION_STREAM *exception = find_stream(&dump, ExceptionStream);
    assert_int_equal(exception->ExceptionRecord.ExceptionCode, code);
    assert_true(((const MINIDUMP_THREAD_LIST *)find_stream(&dump, ThreadListStream))->NumberOfThreads >= 2);
    assert_succeeds(file_read(path_join(home->text, LOG_FILE_NAME).text, UINT32_MAX, &log, &error), error);
    assert_contains((const char *)log.data, path_name(newest));
    const size_t count = dumps.count;
    free(log.data);
    free(dump.data);
    names_free(&dumps);
    return count;
}

static void a_workers_bad_address_leaves_a_dump(void **state) {
    (void)state;
    const Path home = test_path("用户 home");
    run_victim(&home, L"address");
    assert_int_equal(check_dump(&home, EXCEPTION_ACCESS_VIOLATION), 1);
}

static void an_abort_leaves_one_too_and_the_oldest_go(void **state) {
    (void)state;
    const Path home = test_path("");
    Error error;
    assert_succeeds(folder_create(test_path(CRASH_FOLDER_NAME).text, &error), error);
    for (int day = 1; day <= 9; day++) {
        char name[64];
        snprintf(name, sizeof name, CRASH_FOLDER_NAME "/studio-2020010%d-120000-8.dmp", day);
        test_write_text(name, "old");
    }
    run_victim(&home, L"abort");
    assert_int_equal(check_dump(&home, 0x40000015), MAX_CRASH_DUMPS);
    assert_int_equal(
        platform_file_status(test_path(CRASH_FOLDER_NAME "/studio-20200106-120000-8.dmp").text).kind,
        FILE_REGULAR);
}

int main(int count, char **arguments) {
    if (count > 1) {
        crash(arguments[1]);
        return 0;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_workers_bad_address_leaves_a_dump),
        cmocka_unit_test(an_abort_leaves_one_too_and_the_oldest_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
