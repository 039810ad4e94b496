# The library nonius_opengl: <glad/gl.h>, a loader of OpenGL 3.3 core that links no OpenGL library, and each
# file shaders/NAME.STAGE as the string NAME_STAGE_source.

# Debian's package serves Debian's Python, which need not be the first on the PATH.
find_program(NONIUS_GLAD_PYTHON python3 HINTS /usr/bin NO_CMAKE_FIND_ROOT_PATH REQUIRED
             DOC "A Python that has glad 2")
set(opengl_folder ${PROJECT_BINARY_DIR}/opengl)
# At configure time, so that a linter finds the header before anything is built.
if(NOT EXISTS ${opengl_folder}/src/gl.c)
    execute_process(
        COMMAND ${NONIUS_GLAD_PYTHON} -m glad --quiet --reproducible --api gl:core=3.3 --extensions ""
                --out-path ${opengl_folder} c
        RESULT_VARIABLE glad_failed)
    if(glad_failed)
        message(FATAL_ERROR "${NONIUS_GLAD_PYTHON} cannot run glad 2: install python3-glad")
    endif()
endif()

file(GLOB shaders CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shaders/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${shaders})
set(shader_strings "/* Generated from shaders/. */\n")
foreach(shader IN LISTS shaders)
    get_filename_component(name ${shader} NAME)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${shader} text HEX)
    string(REGEX REPLACE ".." "\\\\x\\0" text "${text}")
    string(APPEND shader_strings "const char ${name}_source[] = \"${text}\";\n")
endforeach()
file(CONFIGURE OUTPUT ${opengl_folder}/shaders.c CONTENT "${shader_strings}")

add_library(nonius_opengl STATIC ${opengl_folder}/src/gl.c ${opengl_folder}/shaders.c)
target_include_directories(nonius_opengl SYSTEM PUBLIC ${opengl_folder}/include)
target_compile_options(nonius_opengl PRIVATE -w)
set_target_properties(nonius_opengl PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
if(WIN32)
    # The pixel format of the hidden window that renders off screen.
    target_link_libraries(nonius_opengl PUBLIC gdi32)
endif()

# The viewer's benchmark opens a window, and so is a program of its own: ninja viewer_window.
find_library(NONIUS_GLFW_LIBRARY glfw)
if(NONIUS_TESTS AND NONIUS_GLFW_LIBRARY)
    add_executable(viewer_window EXCLUDE_FROM_ALL tests/bench/viewer_window.c)
    target_link_libraries(viewer_window PRIVATE nonius_app ${NONIUS_GLFW_LIBRARY})
endif()
