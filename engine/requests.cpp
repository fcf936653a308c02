#include "engine/requests.h"

#include <unistd.h>

#include "ontology/file.h"
#include "ontology/limits.h"

namespace espalier {
namespace {

constexpr std::size_t chunk_bytes = std::size_t{1} << 20;

std::optional<RequestFormat> format_by_extension(const std::filesystem::path& path) {
  const std::filesystem::path extension = path.extension();
  if (extension == ".jsonl" || extension == ".ndjson" || extension == ".json") {
    return RequestFormat::jsonl;
  }
  return extension == ".txt" ? std::optional(RequestFormat::text) : std::nullopt;
}

RequestFormat format_by_content(const std::string& line) {
  return is_object_with(line, "input") ? RequestFormat::jsonl : RequestFormat::text;
}

}  // namespace

RequestReader::RequestReader(std::vector<std::filesystem::path> sources,
                             std::optional<RequestFormat> format)
    : sources_(std::move(sources)), given_format_(format) {
  for (const std::filesystem::path& source : sources_) {
    if (source != "-" && access(source.c_str(), R_OK) != 0) {
      throw_file_error("read", source);
    }
  }
}

std::vector<Request> RequestReader::next(std::size_t most_lines) {
  std::vector<Request> chunk;
  std::size_t bytes = 0;
  while (chunk.empty() ||
         (lines_ && lines_->ready() && chunk.size() < most_lines && bytes < chunk_bytes)) {
    if (!lines_) {
      if (opened_ == sources_.size()) {
        break;
      }
      const std::filesystem::path& source = sources_[opened_++];
      lines_ = std::make_unique<LineReader>(source, limits::line_bytes);
      format_ = given_format_ ? given_format_ : format_by_extension(source);
    }
    if (std::optional<Line> line = lines_->next()) {
      bytes += line->text.size();
      chunk.push_back(read(*line));
    } else {
      lines_.reset();
    }
  }
  return chunk;
}

Request RequestReader::read(const Line& line) {
  Request request{line.text, lines_->name(), line.number};
  try {
    line.check();
    if (!line.blank()) {
      format_ = format_ ? *format_ : format_by_content(line.text);
      if (format_ == RequestFormat::jsonl) {
        request.fields = parse_object(line.text);
        request.input = text_member(request.fields, "input");
      }
    }
  } catch (const InputError& error) {
    request.error = error;
  }
  return request;
}

}  // namespace espalier
