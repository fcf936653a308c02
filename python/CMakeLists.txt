find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# nanobind keeps to the stable ABI from Python 3.12 on.
nanobind_add_module(_native STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS native.cpp)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(_native PRIVATE espalier fmt::fmt nlohmann_json::nlohmann_json)
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    set_target_properties(${library} PROPERTIES COMPILE_WARNING_AS_ERROR OFF)
  endif()
endforeach()

add_library(espalier_newer_libstdcxx SHARED packaging/newer_libstdcxx.cpp)
set_target_properties(espalier_newer_libstdcxx PROPERTIES VISIBILITY_INLINES_HIDDEN OFF)

# The package's folder is the prefix of an installed tree. packaging/repair.py adds its dependencies.
set_property(TARGET _native PROPERTY INSTALL_RPATH $ORIGIN/lib $<TARGET_FILE_DIR:re2::re2>)
set(in_package COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS _native DESTINATION . ${in_package})
install(TARGETS espalier_newer_libstdcxx DESTINATION lib ${in_package})
add_custom_target(package_contents DEPENDS _native espalier_newer_libstdcxx program)

# nanobind is compiled into the module, with a hash map whose licence is at the top of its header.
file(GLOB license ${nanobind_ROOT}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${license} DESTINATION share/espalier/licenses/nanobind ${in_package})
file(READ ${nanobind_ROOT}/../ext/robin_map/include/tsl/robin_map.h header)
string(REGEX REPLACE "#ifndef.*" "" license "${header}")
file(CONFIGURE OUTPUT robin_map/LICENSE CONTENT "${license}" @ONLY)
install(DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/robin_map DESTINATION share/espalier/licenses
        ${in_package})
