package locutor.android

import java.io.File
import java.io.FileOutputStream
import java.io.IOException
import java.nio.channels.FileChannel
import java.nio.file.Files
import java.nio.file.Path
import java.nio.file.StandardCopyOption.ATOMIC_MOVE
import java.security.MessageDigest

/** A file that is replaced whole or not at all, and only if it still holds what was last read or written here. */
internal class ModelFile(file: File) {
    private val path = file.canonicalFile.toPath()
    private var digest: ByteArray? = null

    /** Null if there is no file yet. */
    fun read(): ByteArray? = content().also { digest = digestOf(it) }

    fun replace(bytes: ByteArray) = synchronized(ModelFile::class.java) {
        if (!digestOf(content()).contentEquals(digest)) {
            throw IOException("$path: not saved, since it has changed after it was opened")
        }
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
        digest = digestOf(bytes)
        syncFolder(path.parent)
    }

    private fun content() = if (Files.notExists(path)) null else Files.readAllBytes(path)

    private fun digestOf(bytes: ByteArray?) = bytes?.let(MessageDigest.getInstance("SHA-256")::digest)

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
