name: espalier
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Toolchain
  - gxx_linux-64=14
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  # Libraries
  - libboost-headers=1.91 # Spirit, Asio and Beast
  - tbb-devel=2023
  - re2=2025.11.05
  - icu=78
  - libhwy=1.4
  - xxhash=0.8
  - fmt
  - spdlog=1.17
  - cli11=2.7
  - nlohmann_json=3.12
  - yaml-cpp=0.8
  - indicators=2.3
  - prometheus-cpp=1.3
  # Parsing needs nothing below this line.
  - libtorch=2.14.1=cpu_mkl*
  - libprotobuf=7.35 # Torch's CMake config asks for it
  # The Python package
  - python=3.12
  - pip
  - nanobind=2.12
  - scikit-build-core=1.1
  # Tests, benchmarks and lint
  - onednn=3.13
  - gtest=1.17
  - libboost-devel=1.91 # Fibres
  - firefox
  - geckodriver
  - gtk3 # Firefox needs these two, and its package does not say so
  - alsa-lib
  - clang-format=22
  - clang-tools=22
  - clang-22 # Builds the fuzzers, and holds the headers that clang-tidy reads
  - compiler-rt22
  - ruff=0.16
  - mypy=1.20
