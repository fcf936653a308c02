espalier_add_folder(evaluation UNIT data
  SOURCES accuracy.cpp evaluation.cpp expressible.cpp predictions.cpp
  DEPENDS records)
