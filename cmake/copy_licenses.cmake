# Copies the licence of each conda package that one of FILES comes from into DESTINATION/PACKAGE.
#
#   ENVIRONMENTS  the conda environments to look in; other folders among them are passed over
#   FILES         paths within an environment, such as lib/libre2.so.11
#
# A package's licence is in conda's cache of packages, which may have been cleaned. That is an error
# if $ESPALIER_REQUIRE_LICENSES is set, as it is for whatever ./dev makes to be passed on.

function(espalier_copy_licenses_of record environment destination)
  file(READ ${record} json)
  string(JSON name GET "${json}" name)
  string(JSON cached ERROR_VARIABLE ignored GET "${json}" extracted_package_dir)
  file(GLOB texts "${cached}/info/licenses/*" "${cached}/share/licenses/*/*")
  if(json MATCHES "\"license\": \"GPL-3")
    # GCC's libraries come with their exception to the GPL, and only its linker with the GPL itself.
    cmake_path(GET cached PARENT_PATH cache)
    file(GLOB gpl "${cache}/ld_impl_*/info/licenses/COPYING3"
                  "${cache}/../*/ld_impl_*/info/licenses/COPYING3")
    list(APPEND texts ${gpl})
  endif()
  if(texts)
    file(COPY ${texts} DESTINATION "${destination}/${name}" NO_SOURCE_PERMISSIONS)
    return()
  endif()
  set(severity WARNING)
  if(DEFINED ENV{ESPALIER_REQUIRE_LICENSES})
    set(severity FATAL_ERROR)
  endif()
  message(${severity} "The licence of ${name} is no longer in conda's cache, so it cannot be copied. "
                      "Remove ${environment} and make it again.")
endfunction()

function(espalier_copy_licenses)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" DESTINATION "ENVIRONMENTS;FILES")
  list(TRANSFORM arg_FILES REPLACE "([.+])" "[\\1]")
  list(JOIN arg_FILES "|" any_file)
  foreach(environment IN LISTS arg_ENVIRONMENTS)
    file(GLOB records "${environment}/conda-meta/*.json")
    foreach(record IN LISTS records)
      file(STRINGS ${record} owned REGEX "^ *\"(${any_file})\",?$" LIMIT_COUNT 1)
      if(owned)
        espalier_copy_licenses_of(${record} ${environment} "${arg_DESTINATION}")
      endif()
    endforeach()
  endforeach()
endfunction()

if(CMAKE_SCRIPT_MODE_FILE STREQUAL CMAKE_CURRENT_LIST_FILE)
  espalier_copy_licenses(ENVIRONMENTS ${ENVIRONMENTS} FILES ${FILES} DESTINATION "${DESTINATION}")
endif()
