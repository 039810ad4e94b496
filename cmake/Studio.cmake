# The program nonius-studio, from app/gui. Without its libraries and fonts, the rest still builds.

option(NONIUS_STUDIO "Build nonius-studio, if GLFW, Dear ImGui and its fonts are there" ON)
if(NOT NONIUS_STUDIO OR NONIUS_FUZZ)
    return()
endif()

pkg_check_modules(WIDGETS QUIET IMPORTED_TARGET glfw3 imgui)
function(find_font variable name)
    find_file(${variable} ${name} PATHS /usr/share/fonts/truetype /usr/share/fonts NO_CMAKE_FIND_ROOT_PATH
              PATH_SUFFIXES roboto/unhinted/RobotoTTF roboto font-awesome TTF)
endfunction()
find_font(NONIUS_REGULAR_FONT Roboto-Regular.ttf)
find_font(NONIUS_MEDIUM_FONT Roboto-Medium.ttf)
find_font(NONIUS_ICON_FONT fontawesome-webfont.ttf)
# Later versions of Dear ImGui take their input in another way. The cross-built one says that it is version 0.
if(WIDGETS_imgui_VERSION VERSION_GREATER_EQUAL 1.87)
    set(WIDGETS_FOUND FALSE)
endif()
if(NOT (WIDGETS_FOUND AND NONIUS_REGULAR_FONT AND NONIUS_MEDIUM_FONT AND NONIUS_ICON_FONT))
    message(STATUS "No nonius-studio: it needs GLFW 3.3, Dear ImGui 1.86, Roboto and Font Awesome 4")
    return()
endif()

enable_language(CXX)
set(CMAKE_CXX_FLAGS_RELEASE "-O2")

set(fonts ${PROJECT_BINARY_DIR}/fonts.c)
configure_file(cmake/fonts.c.in ${fonts} @ONLY)
file(GLOB_RECURSE studio_sources CONFIGURE_DEPENDS app/gui/*.c app/gui/*.cpp)
nonius_keep_own_platform(studio_sources)

add_executable(nonius-studio WIN32 ${studio_sources} ${fonts})
target_compile_definitions(nonius-studio PRIVATE GLFW_INCLUDE_NONE)
target_compile_options(nonius-studio PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
target_link_libraries(nonius-studio PRIVATE nonius_app PkgConfig::WIDGETS)
if(WIN32)
    target_link_libraries(nonius-studio PRIVATE ole32 uuid)
endif()
