/* Adds a folder to the user's PATH and takes it out again, for Setup. NSIS's own strings hold 1024
 * characters, and would cut a longer PATH short. The rest of the value stays as it is, with its type and its
 * %VARIABLES%.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

typedef enum {
    PATH_FAILED,
    PATH_CHANGED,
    PATH_UNCHANGED,
} Outcome;

enum {
    MAX_VARIABLE_LENGTH = 32766
};

__declspec(dllexport) Outcome path_entry_add(const wchar_t *folder);
__declspec(dllexport) Outcome path_entry_remove(const wchar_t *folder);

typedef struct {
    HKEY key;
    DWORD type;
    wchar_t text[MAX_VARIABLE_LENGTH + 2];
} UserPath;

static bool read_path(UserPath *path) {
    if (RegCreateKeyExW(HKEY_CURRENT_USER, L"Environment", 0, NULL, 0, KEY_QUERY_VALUE | KEY_SET_VALUE, NULL,
                        &path->key, NULL) != ERROR_SUCCESS) {
        return false;
    }
    DWORD bytes = sizeof path->text - sizeof(wchar_t); /* The last stays zero. */
    const LSTATUS status =
        RegQueryValueExW(path->key, L"Path", NULL, &path->type, (BYTE *)path->text, &bytes);
    if (status == ERROR_FILE_NOT_FOUND) {
        path->type = REG_EXPAND_SZ;
        return true;
    }
    return status == ERROR_SUCCESS && (path->type == REG_SZ || path->type == REG_EXPAND_SZ);
}

static bool write_path(const UserPath *path) {
    const DWORD bytes = (DWORD)((wcslen(path->text) + 1) * sizeof(wchar_t));
    return (path->text[0] ? RegSetValueExW(path->key, L"Path", 0, path->type, (const BYTE *)path->text, bytes)
                          : RegDeleteValueW(path->key, L"Path")) == ERROR_SUCCESS;
}

/* In any letter case, and with or without a closing backslash. */
static wchar_t *find_entry(wchar_t *text, const wchar_t *folder) {
    for (wchar_t *entry = text; *entry;) {
        const size_t length = wcscspn(entry, L";");
        const size_t bare_length = length - (length > 0 && entry[length - 1] == L'\\');
        if (CompareStringOrdinal(entry, (int)bare_length, folder, -1, TRUE) == CSTR_EQUAL) {
            return entry;
        }
        entry += length + (entry[length] == L';');
    }
    return NULL;
}

static Outcome add(wchar_t *text, const wchar_t *folder) {
    if (find_entry(text, folder)) {
        return PATH_UNCHANGED;
    }
    size_t length = wcslen(text);
    if (length + 1 + wcslen(folder) > MAX_VARIABLE_LENGTH || wcschr(folder, L';')) {
        return PATH_FAILED;
    }
    if (length > 0) {
        text[length++] = L';';
    }
    wmemcpy(text + length, folder, wcslen(folder) + 1);
    return PATH_CHANGED;
}

static Outcome take_out(wchar_t *text, const wchar_t *folder) {
    wchar_t *first = find_entry(text, folder);
    if (!first) {
        return PATH_UNCHANGED;
    }
    const wchar_t *rest = first + wcscspn(first, L";");
    if (first > text) {
        first--;
    } else if (*rest) {
        rest++;
    }
    wmemmove(first, rest, wcslen(rest) + 1);
    return PATH_CHANGED;
}

static Outcome edit_path(Outcome (*edit)(wchar_t *text, const wchar_t *folder), const wchar_t *folder) {
    UserPath *path = calloc(1, sizeof *path);
    if (!path) {
        return PATH_FAILED;
    }
    Outcome outcome = read_path(path) ? edit(path->text, folder) : PATH_FAILED;
    if (outcome == PATH_CHANGED && !write_path(path)) {
        outcome = PATH_FAILED;
    }
    RegCloseKey(path->key);
    free(path);
    if (outcome == PATH_CHANGED) {
        const UINT patience_ms = 2000;
        SendMessageTimeoutW(HWND_BROADCAST, WM_SETTINGCHANGE, 0, (LPARAM)L"Environment", SMTO_ABORTIFHUNG,
                            patience_ms, NULL);
    }
    return outcome;
}

Outcome path_entry_add(const wchar_t *folder) {
    return edit_path(add, folder);
}

Outcome path_entry_remove(const wchar_t *folder) {
    return edit_path(take_out, folder);
}
