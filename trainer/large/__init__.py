"""Large models: the built-in `phone` and a published encoder, under one rule."""
