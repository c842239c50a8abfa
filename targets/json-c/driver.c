/* Parses a document leniently, strictly and in two pieces, then prints, converts, copies and compares it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "json.h"
#include "json_visit.h"

int fuzzcars_refused;

/* Hands the tokener the first `split` bytes and then the rest. Returns whether they are a document. */
static int parse(const char *text, int size, int split, int flags, json_object **value) {
  json_tokener *tokener = json_tokener_new();
  json_tokener_set_flags(tokener, flags);
  *value = json_tokener_parse_ex(tokener, text, split);
  if (json_tokener_get_error(tokener) == json_tokener_continue)
    *value = json_tokener_parse_ex(tokener, text + split, size - split);
  int parsed = json_tokener_get_error(tokener) == json_tokener_success;
  json_tokener_free(tokener);
  return parsed;
}

static int convert(json_object *value, int flags, json_object *parent, const char *key, size_t *index,
                   void *state) {
  json_object_get_boolean(value);
  json_object_get_int(value);
  json_object_get_int64(value);
  json_object_get_uint64(value);
  json_object_get_double(value);
  /* A parsed number is printed as it was written, until it is set. */
  if (json_object_is_type(value, json_type_double)) json_object_set_double(value, json_object_get_double(value));
  if (key && key[0] == '/') json_pointer_get(parent, key, NULL);
  return JSON_C_VISIT_RETURN_CONTINUE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  json_object *value, *strict, *copy = NULL;
  char *text = calloc(++size, 1); /* the final zero tells the tokener that a number has ended */
  memcpy(text, data, size - 1);

  fuzzcars_refused = !parse(text, size, size, 0, &value);
  parse(text, size, size / 2, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8, &strict);
  if (value) {
    json_object_to_json_string_ext(value, JSON_C_TO_STRING_PRETTY);
    json_object_equal(value, strict);
    if (json_object_deep_copy(value, &copy, NULL) == 0) {
      json_c_visit(copy, 0, convert, NULL);
      json_object_to_json_string_ext(
          copy, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOZERO | JSON_C_TO_STRING_NOSLASHESCAPE);
    }
  }

  json_object_put(copy);
  json_object_put(strict);
  json_object_put(value);
  free(text);
  return 0;
}
