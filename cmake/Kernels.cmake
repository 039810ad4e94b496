# Compiles each .cu file to a fat binary and embeds it as the KernelModule NAME_module (gpu/kernel.h).

option(NONIUS_CUDA "Build the CUDA kernels if nvcc is found" ON)
# Machine code for every GeForce from GTX 16 to RTX 50 (8.9 runs that of 8.6), and for Hopper.
set(NONIUS_CUDA_ARCHITECTURES "75;86;90;120" CACHE STRING
    "Compute capabilities to compile for, oldest first; one is enough while developing")
set(NONIUS_KERNELS_FROM "" CACHE PATH "Another build folder, whose fat binaries are embedded as they are")

if(NONIUS_CUDA)
    find_program(NONIUS_NVCC nvcc HINTS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin
                 NO_CMAKE_FIND_ROOT_PATH)
endif()
if(NONIUS_CUDA AND (NONIUS_NVCC OR NONIUS_KERNELS_FROM))
    set(NONIUS_HAS_KERNELS 1)
else()
    set(NONIUS_HAS_KERNELS 0)
    message(STATUS "No nvcc, or NONIUS_CUDA is off: this build runs on the CPU only")
endif()
add_compile_definitions(NONIUS_HAS_KERNELS=${NONIUS_HAS_KERNELS})

# Unfused multiply-adds round as they do on the CPU.
set(NONIUS_NVCC_FLAGS -fatbin -std=c++20 -O3 -fmad=false -lineinfo -I${PROJECT_SOURCE_DIR})
foreach(architecture IN LISTS NONIUS_CUDA_ARCHITECTURES)
    list(APPEND NONIUS_NVCC_FLAGS -gencode=arch=compute_${architecture},code=sm_${architecture})
endforeach()
# The driver compiles the oldest architecture's PTX for any card that is not in the list.
list(GET NONIUS_CUDA_ARCHITECTURES 0 oldest)
list(APPEND NONIUS_NVCC_FLAGS -gencode=arch=compute_${oldest},code=compute_${oldest})
if(NONIUS_WERROR)
    list(APPEND NONIUS_NVCC_FLAGS -Werror all-warnings)
endif()

function(nonius_embed_kernels target source)
    get_filename_component(name ${source} NAME_WE)
    if(NONIUS_KERNELS_FROM)
        set(fatbin ${NONIUS_KERNELS_FROM}/kernels/${name}.fatbin)
    else()
        set(fatbin ${PROJECT_BINARY_DIR}/kernels/${name}.fatbin)
    endif()
    set(module ${PROJECT_BINARY_DIR}/kernels/${name}_module.c)
    configure_file(${PROJECT_SOURCE_DIR}/cmake/kernel_module.c.in ${module} @ONLY)
    target_sources(${target} PRIVATE ${module})
    if(NONIUS_HAS_KERNELS)
        set_source_files_properties(${module} PROPERTIES OBJECT_DEPENDS ${fatbin})
    endif()
    if(NONIUS_HAS_KERNELS AND NOT NONIUS_KERNELS_FROM)
        add_custom_command(
            OUTPUT ${fatbin}
            COMMAND ${NONIUS_NVCC} ${NONIUS_NVCC_FLAGS} -MD -MF ${fatbin}.d ${source} -o ${fatbin}
            DEPENDS ${source}
            DEPFILE ${fatbin}.d
            COMMENT "Building CUDA kernels ${name}.cu"
            VERBATIM)
    endif()
endfunction()
