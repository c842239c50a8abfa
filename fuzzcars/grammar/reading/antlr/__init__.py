"""ANTLR 4: `syntax` reads one file, `tokens` makes the lexer, and `reader` joins the files into BNF."""
