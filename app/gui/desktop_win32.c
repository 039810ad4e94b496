#define COBJMACROS
#include <shobjidl.h>
#include <windows.h>

#include "app/gui/desktop.h"
#include "app/gui/ui/widgets.h"
#include "base/platform.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_TYPES = 16,
    TEXT_CAPACITY = 2048,
};

typedef struct {
    wchar_t text[TEXT_CAPACITY];
} Wide;

struct Chooser {
    Pick pick;
    bool is_open;
    Wide type_names[MAX_TYPES], type_patterns[MAX_TYPES];
};

/* The driver of a laptop with two GPUs looks for this, and then draws the window on NVIDIA's, where the
 * clouds already are. */
__declspec(dllexport) DWORD NvOptimusEnablement = 1;

static Wide widen(const char *text) {
    Wide wide = {0};
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide.text, TEXT_CAPACITY - 1);
    return wide;
}

void desktop_say(const char *text, bool is_error) {
    HANDLE stream = GetStdHandle(is_error ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE);
    const DWORD type = GetFileType(stream);
    if (type == FILE_TYPE_DISK || type == FILE_TYPE_PIPE) {
        fprintf(is_error ? stderr : stdout, is_error ? "nonius-studio: %s\n" : "%s\n", text);
    } else {
        MessageBoxW(NULL, widen(text).text, L"Nonius Studio", is_error ? MB_ICONERROR : MB_ICONINFORMATION);
    }
}

Chooser *chooser_create(void) {
    Chooser *chooser = calloc(1, sizeof *chooser);
    if (chooser) {

        CoInitializeEx(NULL, COINIT_APARTMENTTHREADED);
    }
    return chooser;
}

void chooser_destroy(Chooser *chooser) {
    if (chooser) {
        CoUninitialize();
        free(chooser);
    }
}

void chooser_open(Chooser *chooser, const Pick *pick) {
    chooser->pick = *pick;
    chooser->is_open = true;
}

bool chooser_is_open(const Chooser *chooser) {
    return chooser->is_open;
}

/* ".ply .pcd" becomes "*.ply;*.pcd". */
static Wide pattern_of(const char *extensions) {
    Wide pattern = {L"*"};
    size_t length = 1;
    for (const char *at = extensions; *at && length + 3 < TEXT_CAPACITY; at++) {
        if (*at == ' ') {
            pattern.text[length++] = L';';
        }
        pattern.text[length++] = *at == ' ' ? L'*' : (wchar_t)*at;
    }
    return pattern;
}

static void set_types(Chooser *chooser, IFileDialog *dialog) {
    const FileType *types = chooser->pick.types;
    COMDLG_FILTERSPEC filters[MAX_TYPES];
    UINT count = 0;
    for (; types[count].name && count < MAX_TYPES; count++) {
        chooser->type_names[count] = widen(types[count].name);
        chooser->type_patterns[count] = pattern_of(types[count].extensions);
        filters[count] =
            (COMDLG_FILTERSPEC){chooser->type_names[count].text, chooser->type_patterns[count].text};
    }
    IFileDialog_SetFileTypes(dialog, count, filters);
}

static void prepare(Chooser *chooser, IFileDialog *dialog) {
    static const DWORD OPTIONS[] = {
        [PICK_FILES] = FOS_FILEMUSTEXIST | FOS_ALLOWMULTISELECT,
        [PICK_FILE] = FOS_FILEMUSTEXIST,
        [PICK_FOLDER] = FOS_PICKFOLDERS,
        [PICK_NEW_FILE] = FOS_OVERWRITEPROMPT,
    };
    const Pick *pick = &chooser->pick;
    IFileDialog_SetOptions(dialog,
                           OPTIONS[pick->kind] | FOS_FORCEFILESYSTEM | FOS_PATHMUSTEXIST | FOS_NOCHANGEDIR);
    IFileDialog_SetTitle(dialog, widen(pick->title).text);
    IFileDialog_SetFileName(dialog, widen(pick->name).text);
    if (pick->types) {
        set_types(chooser, dialog);
    }
}

/* The dialog is given no default extension, as it would make "part.pcd.ply" of "part.pcd". So where one is
 * added here, it has not yet asked about replacing that file. */
static bool complete_name(const Pick *pick, int *type, Path *path) {
    const size_t typed_length = strlen(path->text);
    *type = pick_complete_name(pick, *type, path);
    if (strlen(path->text) == typed_length || platform_file_status(path->text).kind == FILE_MISSING) {
        return true;
    }
    const Phrase question = phrase("%s exists already. Replace it?", path_name(path->text));
    return MessageBoxW(GetActiveWindow(), widen(question.text).text, widen(pick->title).text,
                       MB_YESNO | MB_ICONWARNING | MB_DEFBUTTON2) == IDYES;
}

/* Releases `item`. */
static void take_item(const Pick *pick, IShellItem *item, int type) {
    wchar_t *wide = NULL;
    Path path;
    if (SUCCEEDED(IShellItem_GetDisplayName(item, SIGDN_FILESYSPATH, &wide)) &&
        WideCharToMultiByte(CP_UTF8, 0, wide, -1, path.text, PATH_LIMIT, NULL, NULL) > 0) {
        if (pick->kind != PICK_NEW_FILE || complete_name(pick, &type, &path)) {
            pick->take(pick->context, path.text, type);
        }
    }
    CoTaskMemFree(wide);
    IShellItem_Release(item);
}

static void take_results(const Pick *pick, IFileDialog *dialog) {
    UINT type_from_1 = 1;
    IFileDialog_GetFileTypeIndex(dialog, &type_from_1);
    const int type = type_from_1 > 0 ? (int)type_from_1 - 1 : 0;
    IShellItem *item = NULL;
    IShellItemArray *items = NULL;
    if (pick->kind != PICK_FILES) {
        if (SUCCEEDED(IFileDialog_GetResult(dialog, &item))) {
            take_item(pick, item, type);
        }
    } else if (SUCCEEDED(IFileOpenDialog_GetResults((IFileOpenDialog *)dialog, &items))) {
        DWORD count = 0;
        IShellItemArray_GetCount(items, &count);
        for (DWORD i = 0; i < count && SUCCEEDED(IShellItemArray_GetItemAt(items, i, &item)); i++) {
            take_item(pick, item, type);
        }
        IShellItemArray_Release(items);
    }
}

/* The dialog is modal, so this returns once it is closed. */
void chooser_update(Chooser *chooser) {
    if (!chooser->is_open) {
        return;
    }
    chooser->is_open = false;
    const bool saves = chooser->pick.kind == PICK_NEW_FILE;
    IFileDialog *dialog = NULL;
    if (FAILED(CoCreateInstance(saves ? &CLSID_FileSaveDialog : &CLSID_FileOpenDialog, NULL,
                                CLSCTX_INPROC_SERVER, saves ? &IID_IFileSaveDialog : &IID_IFileOpenDialog,
                                (void **)&dialog))) {
        desktop_say("Windows could not open its file dialog", true);
        return;
    }
    prepare(chooser, dialog);
    if (SUCCEEDED(IFileDialog_Show(dialog, GetActiveWindow()))) {
        take_results(&chooser->pick, dialog);
    }
    IFileDialog_Release(dialog);
    ui_wake_after(0);
}
