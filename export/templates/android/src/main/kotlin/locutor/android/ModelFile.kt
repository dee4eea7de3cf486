package locutor.android

import java.io.File
import java.io.FileOutputStream
import java.io.IOException
import java.nio.channels.FileChannel
import java.nio.file.Files
import java.nio.file.Path
import java.nio.file.StandardCopyOption.ATOMIC_MOVE

/** A file that is replaced whole or not at all, by one save of this process at a time. */
internal class ModelFile(file: File) {
    private val path = file.canonicalFile.toPath()

    /** Null if there is no file yet. */
    fun read(): ByteArray? = if (Files.notExists(path)) null else Files.readAllBytes(path)

    /** Writes what [change] makes of the file as it is now, and returns that. */
    fun replace(change: (ByteArray?) -> ByteArray): ByteArray = synchronized(ModelFile::class.java) {
        val bytes = change(read())
        removeDrafts()
        val draft = Files.createTempFile(path.parent, ".${path.fileName}.", ".draft") // Private to its owner.
        try {
            FileOutputStream(draft.toFile()).use {
                it.write(bytes)
                it.fd.sync()
            }
            Files.move(draft, path, ATOMIC_MOVE)
        } finally {
            Files.deleteIfExists(draft)
        }
        syncFolder(path.parent)
        bytes
    }

    /** A killed save leaves its draft behind, with voices in it that may since have been removed. */
    private fun removeDrafts() {
        val draft = Regex("""\.${Regex.escape(path.fileName.toString())}\.\d+\.draft""")
        Files.newDirectoryStream(path.parent) { draft.matches(it.fileName.toString()) }.use { drafts ->
            drafts.forEach(Files::deleteIfExists)
        }
    }

    private fun syncFolder(folder: Path) {
        try {
            FileChannel.open(folder).use { it.force(true) }
        } catch (_: IOException) {
            // The file is replaced by now, and not every file system can sync a folder.
        }
    }
}
