"""A Wyoming speech-to-text proxy that adds the speaker's name to each transcript. It needs the `serve` extra."""
