# Under pip, takes the compiler and the libraries from the conda environment $ESPALIER_ENVIRONMENT.
# By default that is the one that Python itself comes from, whether or not it is activated, and also
# through a virtual environment.

if(DEFINED ENV{ESPALIER_ENVIRONMENT})
  set(environment $ENV{ESPALIER_ENVIRONMENT})
else()
  file(REAL_PATH ${Python_EXECUTABLE} python)
  cmake_path(GET python PARENT_PATH programs)
  cmake_path(GET programs PARENT_PATH environment)
endif()
list(APPEND CMAKE_PREFIX_PATH ${environment})
if(EXISTS ${environment}/bin/x86_64-conda-linux-gnu-g++)
  set(CMAKE_CXX_COMPILER ${environment}/bin/x86_64-conda-linux-gnu-g++ CACHE FILEPATH "")
endif()
