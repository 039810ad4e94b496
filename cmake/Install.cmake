# What `cmake --install` puts in place, which every package holds; and CPack's .deb and tarball. Nothing
# installed names its prefix, so the tree can be moved.

if(WIN32)
    set(CMAKE_INSTALL_DOCDIR doc)
else()
    set(CMAKE_INSTALL_DOCDIR share/doc/nonius)
endif()
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(generated ${PROJECT_BINARY_DIR}/generated)

# The programs

install(TARGETS nonius)
if(TARGET nonius-studio)
    install(TARGETS nonius-studio)
    if(NOT WIN32)
        install(FILES installer/linux/nonius-studio.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
        install(FILES ${NONIUS_ICONS}/nonius.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
    endif()
endif()

# The library

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Nonius)
install(TARGETS nonius_library EXPORT NoniusTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES ${NONIUS_HEADER} TYPE INCLUDE)
install(EXPORT NoniusTargets NAMESPACE Nonius:: DESTINATION ${package_folder})
write_basic_package_version_file(${generated}/NoniusConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES installer/NoniusConfig.cmake ${generated}/NoniusConfigVersion.cmake DESTINATION ${package_folder})
if(WIN32 AND NONIUS_DLLTOOL)
    install(FILES ${PROJECT_BINARY_DIR}/nonius.lib TYPE LIB)
endif()

file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(installer/nonius.pc.in ${generated}/nonius.pc @ONLY)
install(FILES ${generated}/nonius.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The documents

file(GLOB examples CONFIGURE_DEPENDS examples/*.c examples/*.py examples/CMakeLists.txt)
install(FILES ${examples} DESTINATION ${CMAKE_INSTALL_DOCDIR}/examples)
install(FILES LICENSE TYPE DOC RENAME LICENSE.txt)

# install_from_script(SCRIPT OUTPUT ARGUMENT...): runs it when installing, to write generated/OUTPUT.
function(install_from_script script output)
    list(JOIN ARGN "\" \"" arguments)
    set(made ${generated}/${output})
    install(CODE "execute_process(COMMAND \"${NONIUS_GLAD_PYTHON}\" -B \"${PROJECT_SOURCE_DIR}/installer/${script}\"
                                  \"${made}\" \"${arguments}\" COMMAND_ERROR_IS_FATAL ANY)")
endfunction()

execute_process(COMMAND ${NONIUS_GLAD_PYTHON} -c "import markdown" RESULT_VARIABLE lacks_markdown ERROR_QUIET)
if(lacks_markdown)
    install(FILES README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/manual)
    install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR}/manual)
else()
    install_from_script(make_manual.py manual ${PROJECT_SOURCE_DIR})
    install(DIRECTORY ${generated}/manual TYPE DOC)
endif()

# The notices come from Debian's packages, and so do the libraries that they are about.
if(EXISTS /etc/debian_version)
    set(parts core)
    if(TARGET nonius-studio)
        list(APPEND parts studio)
    endif()
    if(WIN32)
        list(APPEND parts windows)
    endif()
    if(NONIUS_HAS_KERNELS AND NONIUS_NVCC)
        list(APPEND parts --nvcc ${NONIUS_NVCC})
    endif()
    install_from_script(make_notices.py THIRD-PARTY-NOTICES.txt ${parts})
    install(FILES ${generated}/THIRD-PARTY-NOTICES.txt TYPE DOC)
endif()

if(WIN32)
    return()
endif()

# Linux packages

install(FILES LICENSE TYPE DOC RENAME copyright)
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME nonius)
set(CPACK_PACKAGE_FILE_NAME nonius-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Nonius authors")
set(CPACK_PACKAGE_DESCRIPTION "Nonius turns the frames of cameras and a projector into point clouds, on an NVIDIA
GPU or the CPU. This package holds Nonius Studio, the command line, the C library
and the manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# Loaded at run time, so dpkg-shlibdeps cannot see them.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgl1, libegl1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libaravis-0.8-0")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
