# binding.c finds these by name.
-keep class locutor.android.Native { *; }
-keep class locutor.android.Native$* { *; }
