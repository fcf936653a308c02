find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS native.cpp)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(_native PRIVATE espalier fmt::fmt nlohmann_json::nlohmann_json)
set_target_properties(nanobind-static PROPERTIES COMPILE_WARNING_AS_ERROR OFF)

# The package's folder is the prefix of an installed tree. Its dependencies are the environment's.
set_property(TARGET _native PROPERTY INSTALL_RPATH $ORIGIN/lib)
install(TARGETS _native DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
if(SKBUILD)
  install(FILES espalier.pth DESTINATION ${SKBUILD_PLATLIB_DIR} COMPONENT python)
endif()
add_custom_target(package_contents DEPENDS _native encoders)
