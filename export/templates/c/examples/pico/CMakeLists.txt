cmake_minimum_required(VERSION 3.13)
include($ENV{PICO_SDK_PATH}/external/pico_sdk_import.cmake)
project(greeter C CXX ASM)
pico_sdk_init()

add_subdirectory(../.. locutor)
add_executable(greeter main.c ../greeter.c)
target_include_directories(greeter PRIVATE ..)
pico_generate_pio_header(greeter ${CMAKE_CURRENT_LIST_DIR}/i2s.pio)
target_link_libraries(greeter PRIVATE locutor pico_stdlib hardware_dma hardware_flash hardware_pio)
target_compile_definitions(greeter PRIVATE PICO_STACK_SIZE=4096)

option(FLASHED_MODEL "Take the model from 0x10100000, in place of the one compiled in")
if(FLASHED_MODEL)
    target_compile_definitions(greeter PRIVATE FLASHED_MODEL)
endif()

target_compile_definitions(greeter PRIVATE PICO_STDIO_USB_CONNECT_WAIT_TIMEOUT_MS=3000) # For a terminal to open.
pico_enable_stdio_usb(greeter 1)
pico_add_extra_outputs(greeter)
