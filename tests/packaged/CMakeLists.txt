# These meet Espalier as its users do: as an archive, a wheel or a server.

add_test(NAME Packaged.TheWheelBuildsAndInstalls COMMAND ${PROJECT_SOURCE_DIR}/dev venv)
set_tests_properties(Packaged.TheWheelBuildsAndInstalls PROPERTIES
  FIXTURES_SETUP venv LABELS packaged RUN_SERIAL ON TIMEOUT 1800)

foreach(topic agreement archive connections docs package page ray server wheel)
  add_test(NAME Packaged.${topic}
    COMMAND ${PROJECT_BINARY_DIR}/venv/bin/python -m pytest -p no:cacheprovider
            ${CMAKE_CURRENT_SOURCE_DIR}/test_${topic}.py)
  set_tests_properties(Packaged.${topic} PROPERTIES
    FIXTURES_REQUIRED venv LABELS packaged TIMEOUT 600 ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
endforeach()
