import org.jetbrains.kotlin.gradle.dsl.JvmTarget
import org.jetbrains.kotlin.gradle.dsl.KotlinAndroidProjectExtension

// The app's build chooses the versions of the plugins.
plugins {
    id("com.android.library")
}

// Android's plugin compiles Kotlin itself, unless the app sets android.builtInKotlin=false, as Flutter's template does.
if (extensions.findByName("kotlin") == null) {
    apply(plugin = "org.jetbrains.kotlin.android")
    configure<KotlinAndroidProjectExtension> { compilerOptions.jvmTarget.set(JvmTarget.JVM_11) }
}

version = "@VERSION@"

android {
    namespace = "locutor.android"
    compileSdk = 36

    defaultConfig {
        minSdk = 26
        consumerProguardFiles("consumer-rules.pro")
    }

    compileOptions {
        targetCompatibility = JavaVersion.VERSION_11
    }

    externalNativeBuild {
        cmake {
            path = file("src/main/cpp/CMakeLists.txt")
        }
    }
}
