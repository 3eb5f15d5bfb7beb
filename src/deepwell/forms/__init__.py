"""Reads search forms: tokenizer, grammar, merger, conditions."""
