# Builds a program here for a target, and runs it in an emulator with IMAGE in the model's flash region:
#
#     make run TARGET=m4 PROGRAM=selftest IMAGE=vectors.bin
TARGET := host
PROGRAM := selftest
IMAGE := vectors.bin
OUT := ../build/firmware/$(TARGET)
RUNTIME := ../device/c
INCLUDES := -I$(RUNTIME) -I$(RUNTIME)/include
CFLAGS := -O2
INTERFACE := locutor.h
PYTHON := ../.venv/bin/python

host_cc := $(CC)
armv5_cc := arm-linux-gnueabi-gcc -march=armv5te -static
armv5_run := qemu-arm -cpu pxa270
# The first Raspberry Pi, for which Raspberry Pi OS still compiles, and Android's armeabi-v7a.
armv6_cc := arm-linux-gnueabi-gcc -march=armv6 -marm -mfpu=vfp -mfloat-abi=softfp -static
armv6_run := qemu-arm -cpu arm1176
armv7_cc := arm-linux-gnueabi-gcc -march=armv7-a -mthumb -mfpu=neon -mfloat-abi=softfp -static
armv7_run := qemu-arm -cpu cortex-a7
aarch64_cc := aarch64-linux-gnu-gcc -static
aarch64_run := qemu-aarch64 -cpu cortex-a53
m4_cc := arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb
m4_board := mps2-an386
m0_cc := arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb
m0_board := microbit
rp2040_cc := arm-none-eabi-gcc -mcpu=cortex-m0plus -mthumb
rp2040_board := rp2040
rv32_cc := riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 --specs=picolibc.specs
rv32_link := --oslib=semihost --crt0=semihost -T boards/virt.ld
rv32_run := qemu-system-riscv32 -M virt -bios none -display none -monitor none -serial none -chardev stdio,id=console
wasm_cc := clang --target=wasm32-wasi -msimd128
wasm_run := node --no-warnings tools/wasi.mjs

COMPILE := $($(TARGET)_cc) $(CFLAGS) -std=c99 -Wall -Wextra -Wpedantic -Wshadow -Werror \
    -ffunction-sections -fdata-sections $(INCLUDES) -I.
BOARD := $($(TARGET)_board)
ELF := $(OUT)/$(notdir $(PROGRAM)).elf

ifdef BOARD
BOARD_SOURCES := boards/cortex_m.c boards/$(BOARD).c
LINK := --specs=nano.specs --specs=rdimon.specs -nostartfiles -T boards/$(BOARD).ld -T boards/cortex_m.ld
REGION = 0x$(firstword $(shell arm-none-eabi-nm $(ELF) | grep ' board_model$$'))
# A HEX file brings its own address. Each instruction takes 2^7 ns, which lets SysTick count them.
RUN = qemu-system-arm -M $(BOARD) -display none -monitor none -serial none -icount shift=7 \
    -semihosting-config enable=on,target=native -kernel $(ELF) $(QEMU_FLAGS) \
    -device loader,file=$(IMAGE)$(if $(filter %.hex,$(IMAGE)),,$(RAW))
RAW = ,addr=$(REGION),force-raw=on
else
BOARD_SOURCES := boards/hosted.c
LINK := $($(TARGET)_link)
RUN = $($(TARGET)_run) $(QEMU_FLAGS) $(ELF) $(IMAGE)
endif

ifeq ($(TARGET),rv32)
RUN = $(rv32_run) -semihosting-config enable=on,chardev=console,arg=$(IMAGE) -kernel $(ELF)
else ifeq ($(TARGET),rp2040)
RUN = arm-none-eabi-objcopy -O binary $(ELF) $(ELF).bin && $(PYTHON) tools/rp2040_uf2.py $(IMAGE) $(REGION) $(ELF).uf2 && \
    node tools/rp2040.mjs $(ELF).bin $(ELF).uf2
endif

OBJECTS := $(patsubst $(RUNTIME)/%.c,$(OUT)/%.o,$(wildcard $(RUNTIME)/*/*.c))
HEADERS := $(wildcard $(RUNTIME)/*/*.h *.h)

.PHONY: all run size fuzz

all: $(ELF)

run: $(ELF)
	$(RUN)

# All the functions in the INTERFACE, with what it takes from the C library and the compiler's own.
size: $(OBJECTS)
	$(COMPILE) $^ --specs=nano.specs -nostartfiles -Wl,--gc-sections,--entry=locutor_open -o $(OUT)/runtime.elf \
	    $$(grep -oh 'locutor_[a-z_]*(' $(addprefix $(RUNTIME)/include/,$(INTERFACE)) | sed 's/^/-u /; s/(//')
	arm-none-eabi-size -A $(OUT)/runtime.elf

# CORPUS is a folder that starts with a few models, each followed by some PCM.
fuzz: $(OUT)/fuzzer
	$< $(CORPUS) -artifact_prefix=$(OUT)/ $(FUZZ_FLAGS)

$(OUT)/fuzzer: fuzz.c $(wildcard $(RUNTIME)/*/*.c) $(HEADERS)
	@mkdir -p $(OUT)
	clang -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
	    -fno-sanitize-coverage=trace-cmp $(INCLUDES) $(filter %.c,$^) -o $@

$(ELF): $(PROGRAM).c $(BOARD_SOURCES) $(OBJECTS) $(HEADERS) $(wildcard boards/*.ld)
	$(COMPILE) $(filter %.c %.o,$^) $(LINK) -Wl,--gc-sections $(EXTRA) -o $@

$(OUT)/%.o: $(RUNTIME)/%.c $(HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@
