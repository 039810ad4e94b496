# find_package(Nonius) gives the target Nonius::nonius.

include("${CMAKE_CURRENT_LIST_DIR}/NoniusTargets.cmake")

# Microsoft's linker takes nonius.lib, which lies beside MinGW's import library.
if(WIN32 AND NOT MINGW)
    get_target_property(_nonius_builds Nonius::nonius IMPORTED_CONFIGURATIONS)
    get_filename_component(_nonius_import "${CMAKE_CURRENT_LIST_DIR}/../../nonius.lib" ABSOLUTE)
    foreach(_nonius_build IN LISTS _nonius_builds)
        set_property(TARGET Nonius::nonius PROPERTY IMPORTED_IMPLIB_${_nonius_build} "${_nonius_import}")
    endforeach()
    unset(_nonius_builds)
    unset(_nonius_import)
endif()
