espalier_add_folder(kernels
  SOURCES instruction_sets.cpp packed_linear.cpp products.cpp rows.cpp
  DEPENDS io
  LIBRARIES hwy::hwy)
# Highway includes each of these again for every instruction set.
set_source_files_properties(products.cpp rows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
