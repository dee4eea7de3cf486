idf_component_register(SRCS main.c ../../greeter.c PRIV_INCLUDE_DIRS ../..)

option(FLASHED_MODEL "Take the model from its partition, in place of the one compiled in")
if(FLASHED_MODEL)
    target_compile_definitions(${COMPONENT_LIB} PRIVATE FLASHED_MODEL)
endif()
