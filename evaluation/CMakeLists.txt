espalier_add_folder(evaluation
  SOURCES accuracy.cpp evaluation.cpp expressible.cpp predictions.cpp
  DEPENDS records)
