"""From a grammar file in Lark, GBNF or JSON Schema to plain BNF."""
