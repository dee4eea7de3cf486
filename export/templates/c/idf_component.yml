description: Tells who is speaking, offline. The runtime, with one model and its speakers.
version: "@VERSION@"
license: MIT
