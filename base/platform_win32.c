#include "base/platform.h"

#include "base/path.h"
#include "base/portable.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <malloc.h>
#include <omp.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

enum {
    WIDE_PATH_LIMIT = 2 * PATH_LIMIT, /* Leaves room for the current folder before a relative path. */
    PREFIX_ROOM = 16,
    UTF8_BYTES_PER_UNIT = 3,
};

typedef struct {
    wchar_t text[WIDE_PATH_LIMIT + PREFIX_ROOM];
} WidePath;

static int errno_from(DWORD code) {
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EACCES;
    case ERROR_ALREADY_EXISTS:
    case ERROR_FILE_EXISTS:
        return EEXIST;
    case ERROR_DIR_NOT_EMPTY:
        return ENOTEMPTY;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    case ERROR_NOT_SAME_DEVICE:
        return EXDEV;
    case ERROR_FILENAME_EXCED_RANGE:
    case ERROR_INSUFFICIENT_BUFFER:
        return ENAMETOOLONG;
    case ERROR_NO_UNICODE_TRANSLATION:
        return EILSEQ;
    case ERROR_INVALID_NAME:
        return EINVAL;
    default:
        return EIO;
    }
}

/* Passes on a Win32 result, and sets errno if it is a failure. */
static bool succeeded(bool result) {
    if (!result) {
        errno = errno_from(GetLastError());
    }
    return result;
}

static bool widen(const char *text, wchar_t *wide, int capacity) {
    return succeeded(MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, capacity) > 0);
}

/* Gives the absolute form that begins with \\?\, the only one that may exceed 260 characters. */
static bool widen_path(const char *path, WidePath *wide) {
    wchar_t given[PATH_LIMIT];
    wchar_t full[WIDE_PATH_LIMIT];
    if (!path[0] || strlen(path) >= PATH_LIMIT) {
        errno = path[0] ? ENAMETOOLONG : ENOENT;
        return false;
    }
    if (!widen(path, given, PATH_LIMIT)) {
        return false;
    }
    const DWORD length = GetFullPathNameW(given, WIDE_PATH_LIMIT, full, NULL);
    if (length == 0 || length >= WIDE_PATH_LIMIT) {
        errno = length == 0 ? errno_from(GetLastError()) : ENAMETOOLONG;
        return false;
    }
    const bool has_prefix = wcsncmp(full, L"\\\\?\\", 4) == 0 || wcsncmp(full, L"\\\\.\\", 4) == 0;
    const bool is_share = !has_prefix && wcsncmp(full, L"\\\\", 2) == 0;
    wcscpy(wide->text, has_prefix ? L"" : is_share ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(wide->text, is_share ? full + 1 : full);
    return true;
}

FileStatus platform_file_status(const char *path) {
    WidePath wide;
    if (!widen_path(path, &wide)) {
        return (FileStatus){.kind = FILE_MISSING};
    }
    /* A handle follows links. Without access rights it opens folders, and files that others hold. */
    HANDLE file = CreateFileW(wide.text, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (!succeeded(file != INVALID_HANDLE_VALUE)) {
        return (FileStatus){.kind = FILE_MISSING};
    }
    BY_HANDLE_FILE_INFORMATION facts;
    const bool on_disk = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts);
    CloseHandle(file);
    if (!on_disk) {
        return (FileStatus){.kind = FILE_SPECIAL};
    }
    if (facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) {
        return (FileStatus){.kind = FILE_FOLDER};
    }
    const FILETIME modified = facts.ftLastWriteTime;
    return (FileStatus){.kind = FILE_REGULAR,
                        .size = (uint64_t)facts.nFileSizeHigh << 32 | facts.nFileSizeLow,
                        .modified_ns =
                            ((uint64_t)modified.dwHighDateTime << 32 | modified.dwLowDateTime) * 100};
}

FILE *platform_open(const char *path, const char *mode) {
    WidePath wide;
    wchar_t wide_mode[8];
    if (!widen_path(path, &wide) || !widen(mode, wide_mode, COUNT_OF(wide_mode))) {
        return NULL;
    }
    FILE *stream = _wfopen(wide.text, wide_mode);
    if (stream) {
        _setmode(_fileno(stream), _O_BINARY);
    }
    return stream;
}

bool platform_rename(const char *from, const char *to) {
    WidePath wide_from;
    WidePath wide_to;
    if (!widen_path(from, &wide_from) || !widen_path(to, &wide_to)) {
        return false;
    }
    /* As on POSIX, a folder may take the place of an empty one. */
    const bool are_folders =
        platform_file_status(to).kind == FILE_FOLDER && platform_file_status(from).kind == FILE_FOLDER;
    return (!are_folders || succeeded(RemoveDirectoryW(wide_to.text))) &&
           succeeded(MoveFileExW(wide_from.text, wide_to.text, MOVEFILE_REPLACE_EXISTING));
}

bool platform_remove(const char *path) {
    WidePath wide;
    if (!widen_path(path, &wide)) {
        return false;
    }
    /* These are a link's own attributes, so the link goes and its target stays. */
    const DWORD attributes = GetFileAttributesW(wide.text);
    return succeeded(attributes != INVALID_FILE_ATTRIBUTES) &&
           succeeded(attributes & FILE_ATTRIBUTE_DIRECTORY ? RemoveDirectoryW(wide.text)
                                                           : DeleteFileW(wide.text));
}

bool platform_create_folder(const char *path) {
    WidePath wide;
    return widen_path(path, &wide) && succeeded(CreateDirectoryW(wide.text, NULL));
}

bool platform_list_folder(const char *path, bool (*visit)(void *context, const char *name), void *context) {
    WidePath pattern;
    if (!widen_path(path, &pattern)) {
        return false;
    }
    wcscat(pattern.text, pattern.text[wcslen(pattern.text) - 1] == L'\\' ? L"*" : L"\\*");
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(pattern.text, &entry);
    if (!succeeded(search != INVALID_HANDLE_VALUE)) {
        /* An empty drive has not even "." in it. */
        return GetLastError() == ERROR_FILE_NOT_FOUND && platform_file_status(path).kind == FILE_FOLDER;
    }
    bool wants_more = true;
    do {
        char name[UTF8_BYTES_PER_UNIT * MAX_PATH];
        WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL);
        const bool is_link_up = strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
        wants_more = is_link_up || visit(context, name);
    } while (wants_more && FindNextFileW(search, &entry));
    FindClose(search);
    return true;
}

bool platform_flush(const char *path) {
    /* NTFS keeps a journal of names by itself. */
    if (platform_file_status(path).kind == FILE_FOLDER) {
        return true;
    }
    FILE *stream = platform_open(path, "r+b");
    if (!stream) {
        return false;
    }
    const bool flushed = _commit(_fileno(stream)) == 0;
    fclose(stream);
    return flushed;
}

static bool narrow_path(const wchar_t *wide, Path *path) {
    return succeeded(WideCharToMultiByte(CP_UTF8, 0, wide, -1, path->text, PATH_LIMIT, NULL, NULL) > 0);
}

bool platform_absolute_path(const char *path, Path *absolute) {
    wchar_t given[PATH_LIMIT];
    wchar_t full[WIDE_PATH_LIMIT];
    if (platform_file_status(path).kind == FILE_MISSING || !widen(path, given, PATH_LIMIT)) {
        return false;
    }
    const DWORD length = GetFullPathNameW(given, WIDE_PATH_LIMIT, full, NULL);
    if (!succeeded(length > 0 && length < WIDE_PATH_LIMIT)) {
        return false;
    }
    if (length > strlen("C:\\") && full[length - 1] == L'\\') {
        full[length - 1] = 0;
    }
    return narrow_path(full, absolute);
}

Path platform_path_variable(const char *name) {
    wchar_t wide_name[MAX_PATH];
    const wchar_t *value = widen(name, wide_name, MAX_PATH) ? _wgetenv(wide_name) : NULL;
    Path path;
    return value && narrow_path(value, &path) ? path : (Path){""};
}

Path platform_state_folder(void) {
    const Path local = platform_path_variable("LOCALAPPDATA");
    return local.text[0] ? path_join(local.text, "Nonius") : local;
}

/* The lock is a mutex named after the path's FNV-1a hash. It exists while a process has it open. */
FolderLock *platform_lock_folder(const char *path) {
    WidePath wide;
    if (platform_file_status(path).kind == FILE_MISSING || !widen_path(path, &wide)) {
        return NULL;
    }
    unsigned long long hash = 0xCBF29CE484222325ULL;
    for (const wchar_t *character = _wcslwr(wide.text); *character; character++) {
        hash = (hash ^ *character) * 0x100000001B3ULL;
    }
    char name[64];
    snprintf(name, sizeof name, "Local\\nonius-folder-%016llx", hash);
    SetLastError(ERROR_SUCCESS);
    HANDLE mutex = CreateMutexA(NULL, FALSE, name);
    if (succeeded(mutex != NULL) && GetLastError() == ERROR_ALREADY_EXISTS) {
        CloseHandle(mutex);
        errno = EBUSY;
        return NULL;
    }
    return mutex;
}

void platform_unlock_folder(FolderLock *lock) {
    if (lock) {
        CloseHandle(lock);
    }
}

void *platform_load_library(const char *name) {
    WidePath wide;
    const bool is_bare = path_name(name) == name;
    if (!(is_bare ? widen(name, wide.text, PATH_LIMIT) : widen_path(name, &wide))) {
        return NULL;
    }
    /* The current folder is never searched, since it may be a stranger's capture. A broken library shows
     * no dialog. */
    const DWORD search = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (is_bare ? 0 : LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR);
    DWORD old_mode = 0;
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &old_mode);
    HMODULE library = LoadLibraryExW(wide.text, NULL, search);
    SetThreadErrorMode(old_mode, NULL);
    return library;
}

void *platform_find_symbol(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

void *platform_allocate_aligned(size_t bytes, size_t alignment) {
    return _aligned_malloc(bytes, alignment);
}

void platform_free_aligned(void *memory) {
    _aligned_free(memory);
}

double platform_clock_ms(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER ticks_per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&ticks_per_second);
    return (double)ticks.QuadPart * 1e3 / (double)ticks_per_second.QuadPart;
}

unsigned platform_process_id(void) {
    return GetCurrentProcessId();
}

/* The code page belongs to the console, which outlives the program. */
static UINT old_code_page;

static void restore_console(void) {
    fflush(NULL);
    SetConsoleOutputCP(old_code_page);
}

/* Redirected output has the same bytes as on Linux. */
static void write_utf8(void) {
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    old_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8)) {
        atexit(restore_console);
    }
}

/* One block: the pointers, a NULL, then the text. */
static char **narrow_words(int count, wchar_t *const *wide) {
    size_t text_bytes = 0;
    for (int i = 0; i < count; i++) {
        text_bytes += UTF8_BYTES_PER_UNIT * wcslen(wide[i]) + 1;
    }
    char **words = calloc(1, ((size_t)count + 1) * sizeof *words + text_bytes);
    if (!words) {
        return NULL;
    }
    char *text = (char *)(words + count + 1);
    const char *end = text + text_bytes;
    for (int i = 0; i < count; i++) {
        words[i] = text;
        text += WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, text, (int)(end - text), NULL, NULL);
    }
    return words;
}

char **platform_arguments(int *count, char **arguments) {
    write_utf8();
    int wide_count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &wide_count);
    char **words = wide ? narrow_words(wide_count, wide) : NULL;
    LocalFree(wide);
    if (!words) {
        return arguments;
    }
    *count = wide_count;
    return words;
}

void platform_join_helper_threads(void) {
    omp_pause_resource_all(omp_pause_soft);
}
