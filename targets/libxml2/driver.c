/* Takes a document through libxml2's three parsers: from memory, pushed in pieces, and as a reader. */
#include <libxml/parser.h>
#include <libxml/tree.h>
#include <libxml/xmlreader.h>
#include <stdint.h>

int fuzzcars_refused;

static const char NAME[] = "input.xml";
enum { VALIDATING = XML_PARSE_NONET | XML_PARSE_DTDVALID | XML_PARSE_DTDATTR };

static void ignore_message(void *state, const char *format, ...) {}

/* XML_PARSE_NONET alone would still let entities and DTDs read local files. */
static xmlParserInputPtr load_nothing(const char *url, const char *public_id, xmlParserCtxtPtr parser) {
  return NULL;
}

static void print(xmlDocPtr document, int indent) {
  xmlChar *text = NULL;
  int length;
  xmlDocDumpFormatMemory(document, &text, &length, indent);
  xmlFree(text);
}

/* Returns whether the document is well-formed. */
static int parse_from_memory(const char *text, int size) {
  xmlDocPtr document = xmlReadMemory(text, size, NAME, NULL, VALIDATING | XML_PARSE_NOENT);
  if (!document) return 0;
  print(document, 0);
  xmlFreeDoc(document);
  return 1;
}

static void parse_in_pieces(const char *text, int size) {
  xmlParserCtxtPtr parser = xmlCreatePushParserCtxt(NULL, NULL, NULL, 0, NAME);
  xmlCtxtUseOptions(parser, XML_PARSE_NONET | XML_PARSE_NOBLANKS | XML_PARSE_NOCDATA | XML_PARSE_NSCLEAN);
  int piece = size / 4 + 1;
  for (; size > piece; text += piece, size -= piece) xmlParseChunk(parser, text, piece, 0);
  xmlParseChunk(parser, text, size, 1);
  if (parser->wellFormed && parser->myDoc) {
    xmlDocPtr copy = xmlCopyDoc(parser->myDoc, 1);
    if (copy) print(copy, 1);
    xmlFreeDoc(copy);
  }
  xmlFreeDoc(parser->myDoc);
  xmlFreeParserCtxt(parser);
}

static void read_node_by_node(const char *text, int size) {
  xmlTextReaderPtr reader = xmlReaderForMemory(text, size, NAME, NULL, VALIDATING);
  if (!reader) return;
  while (xmlTextReaderRead(reader) == 1) {
    do {
      xmlTextReaderNodeType(reader);
      xmlTextReaderConstName(reader);
      xmlTextReaderConstNamespaceUri(reader);
      xmlTextReaderConstValue(reader);
    } while (xmlTextReaderMoveToNextAttribute(reader) == 1);
    xmlTextReaderMoveToElement(reader);
  }
  xmlFreeTextReader(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  xmlInitParser();
  xmlSetExternalEntityLoader(load_nothing);
  xmlSetGenericErrorFunc(NULL, ignore_message);

  fuzzcars_refused = !parse_from_memory((const char *)data, size);
  parse_in_pieces((const char *)data, size);
  read_node_by_node((const char *)data, size);
  xmlResetLastError();
  return 0;
}
