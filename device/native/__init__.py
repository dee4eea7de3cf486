"""The C runtime, through cffi. Importing a module from here fails where the extension is not built."""
