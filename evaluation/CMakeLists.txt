espalier_add_folder(evaluation UNIT data
  SOURCES accuracy.cpp comparison.cpp evaluation.cpp expressible.cpp folds.cpp nesting.cpp
          predictions.cpp scoring.cpp tool_predictions.cpp
  DEPENDS corpus engine)
