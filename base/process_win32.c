#include "base/process.h"

#include <libdeflate.h>
#include <windows.h>

uint32_t process_realm(void) {
    wchar_t computer[MAX_COMPUTERNAME_LENGTH + 1] = {0};
    DWORD length = MAX_COMPUTERNAME_LENGTH + 1;
    GetComputerNameW(computer, &length);
    return libdeflate_crc32(0, computer, sizeof computer);
}

bool process_has_ended(unsigned id) {
    HANDLE process = OpenProcess(SYNCHRONIZE, FALSE, id);
    if (!process) {
        return GetLastError() == ERROR_INVALID_PARAMETER;
    }
    const bool has_ended = WaitForSingleObject(process, 0) == WAIT_OBJECT_0;
    CloseHandle(process);
    return has_ended;
}
