# The icon, and on Windows each program's version resource and manifest.

set(NONIUS_ICONS ${PROJECT_BINARY_DIR}/icons)
set(icon_script ${PROJECT_SOURCE_DIR}/installer/make_icon.py)
add_custom_command(OUTPUT ${NONIUS_ICONS}/nonius.ico ${NONIUS_ICONS}/nonius.svg
                   COMMAND ${NONIUS_GLAD_PYTHON} -B ${icon_script} ${NONIUS_ICONS} DEPENDS ${icon_script} VERBATIM)
add_custom_target(icons ALL DEPENDS ${NONIUS_ICONS}/nonius.ico)

if(NOT WIN32)
    return()
endif()
enable_language(RC)

function(nonius_add_resources target file_name description)
    get_target_property(type ${target} TYPE)
    string(COMPARE EQUAL ${type} EXECUTABLE is_program)
    set(manifest ${PROJECT_SOURCE_DIR}/installer/windows/program.manifest)
    set(resources ${PROJECT_BINARY_DIR}/generated/${target}.rc)
    configure_file(installer/windows/resources.rc.in ${resources} @ONLY)
    set_source_files_properties(${resources} PROPERTIES OBJECT_DEPENDS "${NONIUS_ICONS}/nonius.ico;${manifest}")
    target_sources(${target} PRIVATE ${resources})
    add_dependencies(${target} icons)
endfunction()

nonius_add_resources(nonius nonius.exe "Nonius command line")
nonius_add_resources(nonius_library nonius.dll "Nonius library")
if(TARGET nonius-studio)
    nonius_add_resources(nonius-studio nonius-studio.exe "Nonius Studio")
endif()

# Setup loads it while it runs; it is not installed.
add_library(path_entry MODULE installer/windows/path_entry_win32.c)
set_target_properties(path_entry PROPERTIES PREFIX "")
