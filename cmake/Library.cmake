# The shared library, from app/sdk and the layers' own objects. It exports the functions of nonius.h and no more.

set(NONIUS_HEADER ${PROJECT_SOURCE_DIR}/app/sdk/nonius.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${NONIUS_HEADER})
file(STRINGS ${NONIUS_HEADER} declarations REGEX "^[A-Za-z].*[ *]nonius_[a-z_]+\\(")
string(REGEX MATCHALL "nonius_[a-z_]+" exports "${declarations}")

file(GLOB library_sources CONFIGURE_DEPENDS app/sdk/*.c)
nonius_keep_own_platform(library_sources)
add_library(nonius_library SHARED ${library_sources})
target_link_libraries(nonius_library PRIVATE nonius_app)
# The ABI only grows, so its number stays.
set_target_properties(nonius_library PROPERTIES OUTPUT_NAME nonius SOVERSION 1 EXPORT_NAME nonius)

if(WIN32)
    set(export_list ${PROJECT_BINARY_DIR}/generated/nonius.def)
    list(JOIN exports "\n" lines)
    file(CONFIGURE OUTPUT ${export_list} CONTENT "LIBRARY nonius.dll\nEXPORTS\n${lines}\n")
    target_sources(nonius_library PRIVATE ${export_list})
    set_target_properties(nonius_library PROPERTIES PREFIX "")
    # See app/sdk/host_win32.c.
    target_link_options(nonius_library PRIVATE LINKER:--wrap=localeconv,--wrap=__imp_localeconv)

    # MinGW's libnonius.dll.a is in a form that Microsoft's linker may mislink.
    find_program(NONIUS_DLLTOOL NAMES llvm-dlltool llvm-dlltool-14)
    if(NONIUS_DLLTOOL)
        add_custom_command(TARGET nonius_library POST_BUILD BYPRODUCTS nonius.lib
                           COMMAND ${NONIUS_DLLTOOL} -m i386:x86-64 -d ${export_list} -l nonius.lib VERBATIM)
    else()
        message(STATUS "No llvm-dlltool, so no nonius.lib for MSVC")
    endif()
else()
    set(export_list ${PROJECT_BINARY_DIR}/generated/nonius.map)
    list(JOIN exports ";\n" lines)
    file(CONFIGURE OUTPUT ${export_list} CONTENT "{\nglobal:\n${lines};\nlocal: *;\n};\n")
    target_link_options(nonius_library PRIVATE LINKER:--version-script=${export_list} LINKER:-z,nodelete)
    set_target_properties(nonius_library PROPERTIES LINK_DEPENDS ${export_list})
endif()
