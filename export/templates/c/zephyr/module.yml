name: locutor
build:
  cmake: zephyr
