"""Tokenizer, parser, syntax tree, shape inference and printing."""
