get_filename_component(folder ${CMAKE_CURRENT_LIST_DIR} DIRECTORY)
file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
list(FILTER sources EXCLUDE REGEX "/example\\.c$")

zephyr_include_directories(${folder})
zephyr_library_named(locutor)
zephyr_library_sources(${sources})
zephyr_library_compile_options(-O2) # Zephyr's default is -Os.
