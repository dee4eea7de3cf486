"""Audio files and folders as people bring them, decoded to what the runtime takes."""
