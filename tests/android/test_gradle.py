"""The library's build file under Gradle itself. Android's and Kotlin's plugins are not at hand, so have stand-ins."""

import subprocess

import pytest

from locutor.cli.main import main

pytestmark = pytest.mark.android

KOTLIN = "org.jetbrains.kotlin.gradle.dsl"
IMPORTS = f"import org.gradle.api.*; import org.gradle.api.provider.*; import {KOTLIN}.*;"
CLASSES = {
    f"{KOTLIN}.JvmTarget": "enum JvmTarget { JVM_11 }",
    f"{KOTLIN}.KotlinAndroidProjectExtension": """interface KotlinAndroidProjectExtension {
        interface Options { Property<JvmTarget> getJvmTarget(); }
        @org.gradle.api.tasks.Nested Options getCompilerOptions();
    }""",
    "sdk.Kotlin": """class Kotlin implements Plugin<Project> {
        public void apply(Project project) {  // As with the real one, a second `kotlin` is an error.
            var kotlin = project.getExtensions().create("kotlin", KotlinAndroidProjectExtension.class);
            var target = kotlin.getCompilerOptions().getJvmTarget();
            project.afterEvaluate(done -> System.out.println(done.getName() + " " + target.getOrNull()));
        }
    }""",
    "sdk.Android": """class Android implements Plugin<Project> {
        public static class Block {
            public String namespace; public int compileSdk, minSdk; public Object path, targetCompatibility;
            public void consumerProguardFiles(String file) {}
            public void defaultConfig(Action<Block> block) { block.execute(this); }
            public void compileOptions(Action<Block> block) { block.execute(this); }
            public void externalNativeBuild(Action<Block> block) { block.execute(this); }
            public void cmake(Action<Block> block) { block.execute(this); }
        }
        public void apply(Project project) {
            project.getExtensions().create("android", Block.class);
            if ("false".equals(project.findProperty("android.builtInKotlin"))) return;
            project.getExtensions().create("kotlin", KotlinAndroidProjectExtension.class);
        }
    }""",
}
DESCRIPTORS = "buildSrc/src/main/resources/META-INF/gradle-plugins"
PLUGINS = {"com.android.library": "sdk.Android", "org.jetbrains.kotlin.android": "sdk.Kotlin"}


def test_kotlins_plugin_is_applied_only_where_androids_has_none(need, tmp_path):
    need("gradle")
    files = {
        "settings.gradle": 'include(":built-in", ":flutter")',
        "flutter/gradle.properties": "android.builtInKotlin=false",
        "gradle.properties": "org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "build.gradle": 'task("configure")',
        "buildSrc/build.gradle": "",
    }
    for name in ("built-in", "flutter"):
        assert main(["export", "tiny", "--to", "android", "-o", f"{tmp_path}/{name}"]) == 0
    for name, text in CLASSES.items():
        package = name.rpartition(".")[0]
        files[f"buildSrc/src/main/java/{name.replace('.', '/')}.java"] = f"package {package}; {IMPORTS} public {text}"
    for plugin, name in PLUGINS.items():
        files[f"{DESCRIPTORS}/{plugin}.properties"] = f"implementation-class={name}"
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    command = ["gradle", "--offline", "--no-daemon", "--quiet", f"--gradle-user-home={tmp_path}/home", "configure"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "flutter JVM_11\n"), done.stderr
