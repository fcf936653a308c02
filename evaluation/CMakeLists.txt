espalier_add_folder(evaluation UNIT data
  SOURCES accuracy.cpp alike_values.cpp comparison.cpp evaluation.cpp expressible.cpp folds.cpp invariance.cpp
          nesting.cpp predictions.cpp scoring.cpp tool_predictions.cpp
  DEPENDS augment corpus engine)
