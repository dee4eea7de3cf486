// Version 9 of the Android Gradle plugin compiles Kotlin itself. The app's build chooses the version.
plugins {
    id("com.android.library")
}

version = "@VERSION@"

android {
    namespace = "locutor.android"
    compileSdk = 36

    defaultConfig {
        minSdk = 26
        consumerProguardFiles("consumer-rules.pro")
    }

    externalNativeBuild {
        cmake {
            path = file("src/main/cpp/CMakeLists.txt")
        }
    }
}
