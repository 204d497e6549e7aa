"""Measure what each engine does with files whose columns or types differ."""
