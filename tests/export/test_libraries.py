"""The exported folder as each SDK's library, through those of their tools that need no network."""

import json
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
from idf_component_tools.manager import ManifestManager
from platformio.fs import match_src_files
from platformio.package.manifest.parser import ManifestParserFactory
from platformio.package.manifest.schema import ManifestSchema

# An Arduino core for this computer.
ARDUINO = {
    "hardware/test/host/boards.txt": "host.name=Host\nhost.build.core=host\nhost.build.board=HOST",
    "hardware/test/host/platform.txt": """
        name=Host
        version=1.0.0
        flags=-DARDUINO={runtime.ide.version} {includes} "{source_file}"
        recipe.c.o.pattern=cc -c -DLOCUTOR_PORTABLE {flags} -o "{object_file}"
        recipe.cpp.o.pattern=c++ -c {flags} -o "{object_file}"
        recipe.preproc.macros=c++ -w -x c++ -E -CC {flags} -o "{preprocessed_file_path}"
        recipe.ar.pattern=ar rcs "{archive_file_path}" "{object_file}"
        recipe.c.combine.pattern=c++ {object_files} "{archive_file_path}" -o "{build.path}/sketch.elf"
    """,
    "hardware/test/host/cores/host/Arduino.h": "void setup();",
    "hardware/test/host/cores/host/main.cpp": "void setup(); int main() { setup(); }",
    "sketch/sketch.ino": """
        #include <locutor_model.h>
        #include <stdio.h>
        void setup() { printf("%d", locutor_memory_size(locutor_model, LOCUTOR_MODEL_SIZE) == LOCUTOR_MEMORY_SIZE); }
    """,
}

# Neither SDK is at hand. These stand for the commands that their CMake gives a component or a module.
ESP_IDF = """
    macro(idf_component_register)
        cmake_parse_arguments(given "" "" "SRC_DIRS;EXCLUDE_SRCS;INCLUDE_DIRS" ${ARGN})
        file(GLOB found RELATIVE ${COMPONENT_DIR} ${COMPONENT_DIR}/${given_SRC_DIRS}/*.c)
        list(TRANSFORM found REPLACE "^\\\\./" "")
        list(REMOVE_ITEM found ${given_EXCLUDE_SRCS})
        add_library(${COMPONENT_LIB} ${found})
    endmacro()
    set(ESP_PLATFORM 1)
    set(COMPONENT_LIB component)
    set(COMPONENT_DIR ${CMAKE_SOURCE_DIR}/libraries/voices)
    add_subdirectory(${COMPONENT_DIR})
"""
ZEPHYR = """
    function(zephyr_include_directories)
    endfunction()
    function(zephyr_library_named name)
        add_library(module)
    endfunction()
    function(zephyr_library_sources)
        target_sources(module PRIVATE ${ARGN})
    endfunction()
    function(zephyr_library_compile_options)
        target_compile_options(module PRIVATE ${ARGN})
    endfunction()
    add_subdirectory(libraries/voices/zephyr)
"""


@pytest.fixture
def folder(export, tmp_path):
    assert export("c", tmp_path / "libraries/voices") == 0
    return tmp_path / "libraries/voices"


@pytest.fixture
def sources(folder):
    return {path.name for path in folder.glob("*.c")} - {"example.c"}


def run(command, folder):
    result = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def test_no_header_can_hide_another_librarys(folder):
    assert [path.name for path in folder.glob("*.h") if not path.name.startswith(("locutor", "lct_"))] == []


def test_arduinos_builder_finds_the_library_and_links_it(folder, need, tmp_path):
    need("arduino-builder", "c++")
    for name, text in ARDUINO.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("".join(f"{line.strip()}\n" for line in text.splitlines()))
    (tmp_path / "build").mkdir()
    paths = "-hardware hardware -hardware /usr/share/arduino-builder -tools /usr/bin -libraries libraries"
    built = run(f"arduino-builder {paths} -fqbn test:host:host -build-path $PWD/build sketch/sketch.ino", tmp_path)
    assert "WARNING" not in built.stdout + built.stderr
    assert run("build/sketch.elf", tmp_path).stdout == "1"


def test_platformio_takes_the_manifest(folder, sources, monkeypatch):
    monkeypatch.setattr(ManifestSchema, "load_spdx_licenses", lambda _: {"licenses": [{"licenseId": "MIT"}]})
    manifest = ManifestParserFactory.new_from_dir(str(folder)).as_dict()
    assert ManifestSchema().load_manifest(manifest)["version"] == version("locutor")
    assert set(match_src_files(str(folder), manifest["build"]["srcFilter"], ["c"])) == sources


def test_espressifs_component_manager_takes_the_manifest(folder):
    assert str(ManifestManager(folder, "voices").load().version) == version("locutor")


@pytest.mark.parametrize("sdk", [ESP_IDF, ZEPHYR], ids=["ESP-IDF", "Zephyr"])
def test_an_sdks_cmake_gets_the_whole_runtime_optimised(sources, need, tmp_path, sdk):
    need("cmake")
    (tmp_path / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.16)\nproject(app C)\n{sdk}")
    run("cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_C_FLAGS=-Os", tmp_path)
    commands = json.loads((tmp_path / "build/compile_commands.json").read_text())
    assert {Path(each["file"]).name for each in commands if " -O2 " in each["command"]} == sources


@pytest.mark.parametrize("has_shared_libraries", [True, False])
def test_only_a_platform_with_shared_libraries_gets_relocatable_code(folder, need, tmp_path, has_shared_libraries):
    """The Pico SDK says that it is UNIX, and has none."""
    need("cmake")
    platform = f"set(UNIX 1)\nset_property(GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS {has_shared_libraries})"
    (tmp_path / "CMakeLists.txt").write_text(f"project(app C)\n{platform}\nadd_subdirectory(libraries/voices)")
    run("cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON", tmp_path)
    assert ("-fPIC" in (tmp_path / "build/compile_commands.json").read_text()) == has_shared_libraries


def test_no_label_of_the_picos_program_is_a_word_of_its_assembler(folder):
    """The Pico SDK is not at hand. Its assembler reserves many plain words, such as `left`."""
    labels = re.findall(r"^(\w+):", (folder / "examples/pico/i2s.pio").read_text(), re.M)
    assert len(labels) == 2
    assert all("_" in label for label in labels)


def test_the_swift_package_holds_the_runtime_as_one_clang_module(folder, sources, need, tmp_path):
    """Swift is not at hand. It compiles a C target with clang, and imports it as such a module."""
    need("clang")
    manifest = (folder / "Package.swift").read_text()
    excluded = set(json.loads(re.search(r"exclude: (.*),", manifest)[1]))
    headers = folder / re.search(r'publicHeadersPath: "(.*)"', manifest)[1]
    names = {path.name for path in folder.iterdir()}
    assert excluded < names
    assert {name for name in names - excluded if not name.endswith(".h")} == sources | {"Package.swift", headers.name}

    (tmp_path / "app.m").write_text("""
        @import Locutor;
        int main(void) { return !locutor_roster_size(locutor_model_bytes(), LOCUTOR_MODEL_SIZE, 1); }
    """)
    clang = f"clang -Werror -fmodules -fmodules-cache-path=cache -I {headers}"
    run(f"{clang} -c app.m", tmp_path)
    target = " ".join(str(folder / name) for name in sources)
    flags = " ".join(["-O0", *json.loads(re.search(r"cSettings: \[\.unsafeFlags\((.*)\)\]", manifest)[1])])  # In debug.
    assert "__OPTIMIZE__" in run(f"clang {flags} -dM -E -x c /dev/null", tmp_path).stdout
    run(f"{clang} -std=c99 -fmodule-name=Locutor app.o {target} -o app && ./app", tmp_path)
