# Flags that all of the project's C is compiled with.

option(NONIUS_WERROR "Treat warnings as errors" OFF)
option(NONIUS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(NONIUS_SANITIZE_THREADS "Build with ThreadSanitizer" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O3")

add_compile_options(-Wall -Wextra -Wshadow -Wvla "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>")
# Unfused arithmetic rounds alike on both devices. The other two flags change no result; they let loops
# with square roots and comparisons vectorise.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_definitions(NONIUS_VERSION="${PROJECT_VERSION}")

if(NONIUS_WERROR)
    add_compile_options(-Werror)
endif()
if(NONIUS_SANITIZE)
    add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()
if(NONIUS_SANITIZE_THREADS)
    add_compile_options(-O1 -g1 -fsanitize=thread)
    add_link_options(-fsanitize=thread)
endif()
if(NONIUS_FUZZ)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(MINGW)
    # Windows aligns the stack to 16 bytes only, yet GCC spills AVX registers with aligned moves.
    add_compile_options(-Wa,-muse-unaligned-vector-move)
    # C99's printf and strtod, and files past 2 GB.
    add_compile_definitions(__USE_MINGW_ANSI_STDIO=1 _FILE_OFFSET_BITS=64)
    option(NONIUS_STATIC "Need no DLLs but the system's" ON)
    if(NONIUS_STATIC)
        add_link_options(-static)
    endif()
    # Every thread, OpenMP's too, reserves the stack that the header names.
    math(EXPR stack_bytes "16 << 20")
    add_link_options(-Wl,--stack,${stack_bytes})
endif()
