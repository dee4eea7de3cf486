cmake_minimum_required(VERSION 3.13)
project(locutor C)

file(GLOB runtime CONFIGURE_DEPENDS runtime/*.c)
add_library(locutor SHARED binding.c ${runtime})
target_include_directories(locutor PRIVATE runtime)
target_compile_features(locutor PRIVATE c_std_99)
# An app's debug build would otherwise not optimise at all.
target_compile_options(locutor PRIVATE -O2 -fvisibility=hidden -ffunction-sections -fdata-sections)
# Phones with pages of 16 KB load no library that is aligned to less.
target_link_options(locutor PRIVATE -Wl,--gc-sections -Wl,-z,max-page-size=16384)
