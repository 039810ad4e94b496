# Of a list's platform files, *_posix.c and *_win32.c, keeps those of the target system.
macro(nonius_keep_own_platform variable)
    if(WIN32)
        list(FILTER ${variable} EXCLUDE REGEX "_posix[.]c$")
    else()
        list(FILTER ${variable} EXCLUDE REGEX "_win32[.]c$")
    endif()
endmacro()

# nonius_layer(FOLDER LINKS target... [EXCLUDE regex])
#
# Makes the library nonius_FOLDER from every .c and .cu file below FOLDER.
function(nonius_layer folder)
    cmake_parse_arguments(PARSE_ARGV 1 layer "" "EXCLUDE" "LINKS")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
    file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${folder}/*.cu)
    nonius_keep_own_platform(sources)
    if(layer_EXCLUDE)
        list(FILTER sources EXCLUDE REGEX ${layer_EXCLUDE})
    endif()

    add_library(nonius_${folder} STATIC ${sources})
    # The programs and the shared library link the same objects. Hidden functions are called and inlined as in
    # a program.
    set_target_properties(nonius_${folder} PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    target_include_directories(nonius_${folder} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(nonius_${folder} PUBLIC ${layer_LINKS})
    foreach(kernel IN LISTS kernels)
        nonius_embed_kernels(nonius_${folder} ${kernel})
    endforeach()
endfunction()
