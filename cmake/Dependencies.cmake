# The libraries that the product links, gathered in the target nonius_dependencies.

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET libtiff-4 libpng libjpeg libdeflate yaml-0.1 libcjson
                  expat liblzf)

add_library(nonius_dependencies INTERFACE)
target_link_libraries(nonius_dependencies INTERFACE PkgConfig::LIBRARIES m ${CMAKE_DL_LIBS})

if(MINGW)
    # FindOpenMP would name the import library of libgomp's DLL.
    target_compile_options(nonius_dependencies INTERFACE -fopenmp)
    target_link_libraries(nonius_dependencies INTERFACE z -fopenmp)
    # For the projector. Linux loads it at run time.
    pkg_check_modules(GLFW REQUIRED IMPORTED_TARGET glfw3)
    target_link_libraries(nonius_dependencies INTERFACE PkgConfig::GLFW)
elseif(CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(is_program "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
    target_compile_options(nonius_dependencies INTERFACE -fopenmp)
    target_link_libraries(nonius_dependencies INTERFACE "$<IF:${is_program},-l:libgomp.a,-lgomp>" -pthread)
    target_sources(nonius_dependencies INTERFACE "$<${is_program}:${CMAKE_CURRENT_LIST_DIR}/brief_spin.c>")
else()
    find_package(OpenMP REQUIRED COMPONENTS C)
    target_link_libraries(nonius_dependencies INTERFACE OpenMP::OpenMP_C)
endif()
