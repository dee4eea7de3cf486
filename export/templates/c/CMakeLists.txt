# In your project: add_subdirectory(THIS_FOLDER), then target_link_libraries(YOUR_TARGET PRIVATE locutor).
cmake_minimum_required(VERSION 3.13)

# As a component of ESP-IDF, which first reads this file as a script.
if(ESP_PLATFORM AND COMPONENT_DIR STREQUAL CMAKE_CURRENT_LIST_DIR)
    idf_component_register(SRC_DIRS . EXCLUDE_SRCS example.c INCLUDE_DIRS .)
    target_compile_options(${COMPONENT_LIB} PRIVATE -O2) # After the project's own level, which is -Og by default.
    return()
endif()

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR AND NOT DEFINED ENV{CMAKE_BUILD_TYPE})
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release, RelWithDebInfo or MinSizeRel")
endif()
project(locutor C)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/example\\.c$")
add_library(locutor STATIC ${sources})
target_include_directories(locutor INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(locutor PRIVATE c_std_99)
get_property(has_shared_libraries GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
if(has_shared_libraries) # An app may link it into one.
    set_target_properties(locutor PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
    target_compile_options(locutor PRIVATE -ffunction-sections -fdata-sections)
    if(NOT CMAKE_C_FLAGS MATCHES "(^| )-O") # With no build type, CMake would not optimise at all.
        target_compile_options(locutor PRIVATE $<$<CONFIG:>:-O2>)
    endif()
endif()

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    add_executable(identify example.c)
    target_link_libraries(identify PRIVATE locutor)
endif()
