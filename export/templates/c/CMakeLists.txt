# In your project: add_subdirectory(THIS_FOLDER), then target_link_libraries(YOUR_TARGET PRIVATE locutor).
cmake_minimum_required(VERSION 3.13)
project(locutor C)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/example\\.c$")
add_library(locutor STATIC ${sources})
target_compile_features(locutor PRIVATE c_std_99)
if(UNIX) # An app may link it into a shared library.
    set_target_properties(locutor PROPERTIES POSITION_INDEPENDENT_CODE ON)
endif()

# Only the public headers join your include path: the others have names as common as model.h.
file(GLOB headers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} locutor*.h)
foreach(header ${headers})
    configure_file(${header} include/${header} COPYONLY)
endforeach()
target_include_directories(locutor INTERFACE ${CMAKE_CURRENT_BINARY_DIR}/include)

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    add_executable(identify example.c)
    target_link_libraries(identify PRIVATE locutor)
endif()
