# Needs Python 3.10 or later, make and a C compiler. Everything else goes into $(VENV).
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable
PACKAGES := audio cli device export proxy trainer
# The runtime is strict C99, and a change to it or to a binding rebuilds the extensions.
RUNTIME := $(wildcard device/c/*/*.c)
NATIVE := $(shell find device trainer -name '*.[ch]' -o -name 'build*.py') $(wildcard setup.py)
WARNINGS := -std=c99 -O2 -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wstrict-prototypes -Werror
# A file stays with one worker, so that its fixtures are made once.
TEST_BY_FILE := $(BIN)/pytest --numprocesses auto --dist loadfile
TARGET_TESTS := tests/export tests/firmware tests/web

# Modules are compiled when first imported, which is quicker than pip compiling them all.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test models peers test-targets test-slow test-android test-installs lint install clean

demo: install
	$(BIN)/locutor demo

test: install $(VENV)/with-test
	$(TEST_BY_FILE) $(addprefix --ignore ,$(TARGET_TESTS)) $(TESTS)

# Exports, boards and the browser. .ci/run lists their compilers and emulators.
test-targets: install $(VENV)/with-test
	$(TEST_BY_FILE) $(TARGET_TESTS)

# The rest of the manual's accuracy figures, which need LOCUTOR_SPEECH, ffmpeg and sox, and the longest trainings.
test-slow: install $(VENV)/with-test
	$(BIN)/pytest --numprocesses auto --maxschedchunk 1 -m slow

# Needs kotlinc, ktlint, a JDK, CMake, clang and lld. KOTLIN_ENV is a command that puts any of them on the PATH.
test-android: install $(VENV)/with-test
	$(KOTLIN_ENV) $(BIN)/pytest -m android tests/android

test-installs: install $(VENV)/with-test
	$(BIN)/pytest -m install tests/test_installs.py

# Also needs npm. mypy cannot follow setuptools' package-dir, so it is shown the packages under their imported names.
lint: install $(VENV)/with-lint node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/types/locutor
	for package in $(PACKAGES); do ln -sfn ../../../$$package build/types/locutor/$$package; done
	MYPYPATH=build/types $(BIN)/mypy
	@for source in $(RUNTIME); do $(CC) $(WARNINGS) -Idevice/c -c $$source -o /dev/null || exit; done
	npm run --silent lint

install: $(VENV)/installed

clean:
	rm -rf $(VENV) build dist node_modules *.egg-info
	find $(PACKAGES) \( -name '*.so' -o -name '*.wasm' \) -delete

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

# For users the extensions are optional, so pip would pass over a compiler's error in silence.
$(VENV)/installed: pyproject.toml $(NATIVE) | $(BIN)/pip
	find $(PACKAGES) -name '*.so' -delete
	$(INSTALL) .
	@$(BIN)/python -c 'import locutor.device.native._runtime, locutor.trainer._lvq' || \
		{ echo "The C did not compile. To see why: $(BIN)/pip install --verbose --editable ."; false; }
	touch $@

$(VENV)/with-%: pyproject.toml | $(VENV)/installed
	$(INSTALL) '.[$*]'
	touch $@

node_modules: package.json
	npm install --silent --no-package-lock --no-audit
	touch $@

# See docs/training.md. MODELS holds any options.
models: install $(VENV)/with-phone
	$(BIN)/python -m recipe $(LOCUTOR_SPEECH) $(MODELS)

# Resemblyzer's own requirements no longer install, so they are given by hand.
peers: install
	$(BIN)/pip install torch==2.13.0 librosa scikit-learn webrtcvad-wheels faiss-cpu hmmlearn \
		kaldi-native-fbank onnx onnxruntime sherpa-onnx
	$(BIN)/pip install --no-deps resemblyzer==0.1.4 senko==0.2.2
