#pragma once

#include <string>
#include <vector>

#include "records/record.h"
#include "text/utterance.h"

// Changes a located row's words, and keeps its slots on theirs.
namespace espalier {

/// The code points `offsets` of `input`.
std::string text_at(const std::string& input, Offsets offsets);

/// Where each slot of `frame` that is not implied was said.
std::vector<Offsets> said_spans(const Frame& frame);

/// Whether a slot of `frame` was said in any part of `offsets`.
bool has_slot_at(const Frame& frame, Offsets offsets);

/// For a text that has been put after `count` other code points.
void shift_slots(Frame& frame, int count);

/// Puts `text` in the place of `span`, inside which no slot may have an edge.
void splice(Record& record, Offsets span, const std::string& text);

/// The same, unless `text` would run into a neighbouring token. Returns whether it did.
bool replace(Record& record, Offsets span, const std::string& text);

/// Leaves one space where there are several, and none at either end.
void tidy_spaces(Record& record);

/// Whether `code_point` ends a clause, as a comma, a full stop or a question mark does.
bool is_closing_mark(std::int32_t code_point);

/// The code points of the row's input without the closing marks at its end, unless a slot holds
/// them.
int unclosed_length(const Record& record);

/// Whether no slot has an edge inside `span`.
bool is_free(const Frame& frame, Offsets span);

/// `slot` with its words at `offsets`, which are as many as they were, and its child's too.
Slot moved(Slot slot, Offsets offsets);

/// Whether a slot that was said at just these `offsets` holds a child, which other words would not
/// mean.
bool has_child_at(const Frame& frame, Offsets offsets);

/// Gives the last intent of `row` that slot, with the words at `offsets`.
void add_slot(Slot slot, Offsets offsets, Record& row);

}  // namespace espalier
