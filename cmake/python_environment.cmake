# Under pip, takes the compiler and the libraries from the conda environment that Python itself
# comes from, whether or not it is activated, and also through a virtual environment.

file(REAL_PATH ${Python_EXECUTABLE} python)
cmake_path(GET python PARENT_PATH programs)
cmake_path(GET programs PARENT_PATH environment)
list(APPEND CMAKE_PREFIX_PATH ${environment})
if(EXISTS ${programs}/x86_64-conda-linux-gnu-g++)
  set(CMAKE_CXX_COMPILER ${programs}/x86_64-conda-linux-gnu-g++ CACHE FILEPATH "")
endif()
