/* Prints a record for each of its arguments. */

#include <espalier/c_api.h>
#include <stdio.h>

int main(int argc, char** argv) {
  espalier_parser* parser = NULL;
  char* records = NULL;

  /* The default model, with its default options. */
  espalier_status status = espalier_open(NULL, NULL, &parser);
  if (status == ESPALIER_OK) {
    const char* const* texts = (const char* const*)argv + 1;
    status = espalier_parse(parser, texts, (size_t)argc - 1, "{\"beam\": 5}", &records);
  }
  if (status == ESPALIER_ERROR) {
    fprintf(stderr, "%s\n", espalier_last_error());
  } else {
    fputs(records, stdout);
  }

  espalier_free(records);
  espalier_close(parser);
  return (int)status;
}
