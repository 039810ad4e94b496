# cmake -B build -DCMAKE_PREFIX_PATH=WHERE_NONIUS_IS && cmake --build build
cmake_minimum_required(VERSION 3.16)
project(NoniusExamples LANGUAGES C)

find_package(Nonius 0.1 REQUIRED)

foreach(example scan reconstruct)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE Nonius::nonius)
endforeach()
