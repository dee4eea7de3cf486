// Stands for the little of Android's SDK that the library uses.
package android.content

import java.io.File
import java.io.InputStream

class Context(val noBackupFilesDir: File, val assets: AssetManager)

class AssetManager(private val folder: File) {
    fun open(name: String): InputStream = File(folder, name).inputStream()
}
