// Stands for the little of Android's SDK that the example uses.
package android.os

object Build {
    object VERSION {
        @JvmField val SDK_INT = 36
    }
}
