# What runs on the x86 machine that builds for Arm, and the libraries that are only headers.
name: espalier-arm-tools
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-aarch64=14
  - sysroot_linux-aarch64=2.34
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - libboost-headers=1.91
  - cli11=2.7
  - nlohmann_json=3.12
  - indicators=2.3
