"""Corpora, codebooks, genetic searches, calibration and evaluation."""
