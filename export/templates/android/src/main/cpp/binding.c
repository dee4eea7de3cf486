/* locutor_roster.h for Native.kt. A roster lies in a direct ByteBuffer, so the garbage collector frees it. */
#include <jni.h>

#include "locutor_roster.h"

#define NATIVE(type, name, ...) \
    JNIEXPORT type JNICALL Java_locutor_android_Native_##name(JNIEnv *env, jobject self, __VA_ARGS__)
#define JNI(function, ...) (*env)->function(env, __VA_ARGS__)
#define ROSTER_IN(buffer) (*(locutor_roster **)JNI(GetDirectBufferAddress, buffer))
#define ROSTER ROSTER_IN(memory)

enum { HANDLE_SIZE = 8, BLOCK = 2048 };

static jclass event_class, report_class;
static jmethodID new_event, new_report, refuse, list_add;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *machine, void *reserved) {
    JNIEnv *env;
    jclass native, raw, report, list;
    int found = (*machine)->GetEnv(machine, (void **)&env, JNI_VERSION_1_6) == JNI_OK &&
                (native = JNI(FindClass, "locutor/android/Native")) &&
                (raw = JNI(FindClass, "locutor/android/Native$RawEvent")) &&
                (report = JNI(FindClass, "locutor/android/Native$Report")) &&
                (list = JNI(FindClass, "java/util/List")) && (event_class = JNI(NewGlobalRef, raw)) &&
                (report_class = JNI(NewGlobalRef, report)) &&
                (new_event = JNI(GetMethodID, raw, "<init>", "(ZIIIIIIII[B[I)V")) &&
                (new_report = JNI(GetMethodID, report, "<init>", "(IIIIIII)V")) &&
                (refuse = JNI(GetMethodID, native, "refuse", "(ILjava/lang/String;)V")) &&
                (list_add = JNI(GetMethodID, list, "add", "(Ljava/lang/Object;)Z"));
    return found ? JNI_VERSION_1_6 : JNI_ERR;
}

/* Turns an error into a pending exception. True if there is none, of any kind. */
static int succeeded(JNIEnv *env, jobject self, locutor_error error) {
    if (error != LOCUTOR_OK && !(*env)->ExceptionCheck(env)) {
        jstring text = JNI(NewStringUTF, locutor_roster_error_text(error));
        if (text) JNI(CallVoidMethod, self, refuse, (jint)error, text);
    }
    return !(*env)->ExceptionCheck(env);
}

/* NULL if memory ran out, now or in a call before. */
static char *borrow(JNIEnv *env, jbyteArray array) {
    return (*env)->ExceptionCheck(env) ? NULL : (char *)JNI(GetByteArrayElements, array, NULL);
}

static void give_back(JNIEnv *env, jbyteArray array, char *bytes) {
    if (bytes) JNI(ReleaseByteArrayElements, array, (jbyte *)bytes, JNI_ABORT);
}

static jbyteArray new_bytes(JNIEnv *env, const void *bytes, size_t size) {
    jbyteArray array = JNI(NewByteArray, (jsize)size);
    if (array) JNI(SetByteArrayRegion, array, 0, (jsize)size, bytes);
    return array;
}

/* JNI's own strings are not UTF-8 beyond the first 65,536 characters, so text crosses as bytes. */
static jbyteArray new_text(JNIEnv *env, const char *text) {
    size_t size = 0;
    while (text[size]) size++;
    return new_bytes(env, text, size);
}

NATIVE(jlong, memorySize, jbyteArray file, jint newcomers) {
    char *bytes = borrow(env, file);
    size_t size = bytes ? locutor_roster_size(bytes, (size_t)JNI(GetArrayLength, file), (size_t)newcomers) : 0;
    give_back(env, file, bytes);
    return HANDLE_SIZE + (jlong)size;
}

NATIVE(void, open, jobject memory, jbyteArray file) {
    char *start = JNI(GetDirectBufferAddress, memory), *bytes = borrow(env, file);
    if (!bytes) return;
    size_t room = (size_t)JNI(GetDirectBufferCapacity, memory) - HANDLE_SIZE;
    locutor_error error = locutor_roster_open(&ROSTER, start + HANDLE_SIZE, room, bytes, JNI(GetArrayLength, file));
    give_back(env, file, bytes);
    succeeded(env, self, error);
}

NATIVE(jbyteArray, save, jobject memory) {
    size_t size = locutor_roster_save(ROSTER, NULL, 0);
    jbyteArray file = JNI(NewByteArray, (jsize)size);
    char *bytes = borrow(env, file);
    if (!bytes) return NULL;
    locutor_roster_save(ROSTER, bytes, size);
    JNI(ReleaseByteArrayElements, file, (jbyte *)bytes, 0);
    return file;
}

/* Returns the name of a person for whom the changes cannot both stand, or NULL. */
NATIVE(jbyteArray, merge, jobject memory, jobject origin, jobject ours) {
    const char *name;
    locutor_error error = locutor_roster_merge(ROSTER, ROSTER_IN(origin), ROSTER_IN(ours), &name);
    if (error == LOCUTOR_CONFLICT) return new_text(env, name);
    succeeded(env, self, error);
    return NULL;
}

NATIVE(jint, count, jobject memory) { return locutor_roster_count(ROSTER); }

NATIVE(jint, find, jobject memory, jbyteArray name) {
    char *text = borrow(env, name);
    jint place = text ? locutor_roster_find(ROSTER, text) : -1;
    give_back(env, name, text);
    return place;
}

NATIVE(jbyteArray, name, jobject memory, jint place) {
    locutor_person person;
    return succeeded(env, self, locutor_roster_person(ROSTER, place, &person)) ? new_text(env, person.name) : NULL;
}

NATIVE(jint, frames, jobject memory, jint place) {
    locutor_person person;
    return succeeded(env, self, locutor_roster_person(ROSTER, place, &person)) ? person.frames : 0;
}

NATIVE(jboolean, canUndo, jobject memory, jint place) {
    locutor_person person;
    return succeeded(env, self, locutor_roster_person(ROSTER, place, &person)) && person.can_undo;
}

NATIVE(jbyteArray, record, jobject memory, jint place) {
    locutor_person person;
    if (!succeeded(env, self, locutor_roster_person(ROSTER, place, &person))) return NULL;
    return new_bytes(env, person.record, person.record_size);
}

NATIVE(jint, guestRate, jobject memory) { return locutor_roster_guest_rate(ROSTER); }

NATIVE(void, setGuestRate, jobject memory, jint per_million) {
    succeeded(env, self, locutor_roster_set_guest_rate(ROSTER, per_million));
}

NATIVE(void, undo, jobject memory, jbyteArray name) {
    char *text = borrow(env, name);
    if (text) succeeded(env, self, locutor_roster_undo(ROSTER, text));
    give_back(env, name, text);
}

NATIVE(void, remove, jobject memory, jbyteArray name) {
    char *text = borrow(env, name);
    if (text) succeeded(env, self, locutor_roster_remove(ROSTER, text));
    give_back(env, name, text);
}

NATIVE(void, rename, jobject memory, jbyteArray name, jbyteArray new_name) {
    char *old_text = borrow(env, name), *text = borrow(env, new_name);
    if (text) succeeded(env, self, locutor_roster_rename(ROSTER, old_text, text));
    give_back(env, name, old_text);
    give_back(env, new_name, text);
}

NATIVE(void, put, jobject memory, jbyteArray record, jbyteArray name, jboolean force) {
    size_t size = (size_t)JNI(GetArrayLength, record);
    char *bytes = borrow(env, record), *text = name ? borrow(env, name) : NULL;
    if (!(*env)->ExceptionCheck(env))
        succeeded(env, self, locutor_roster_put(ROSTER, bytes, size, text, force ? LOCUTOR_FORCE : 0));
    give_back(env, record, bytes);
    give_back(env, name, text);
}

NATIVE(void, reset, jobject memory) { locutor_roster_reset(ROSTER); }

NATIVE(void, endUtterance, jobject memory) { locutor_roster_end_utterance(ROSTER); }

NATIVE(void, setEmbedding, jobject memory, jfloatArray embedding) {
    jfloat *values = JNI(GetFloatArrayElements, embedding, NULL);
    if (!values) return;
    locutor_error error = locutor_roster_set_embedding(ROSTER, values, (size_t)JNI(GetArrayLength, embedding));
    JNI(ReleaseFloatArrayElements, embedding, values, JNI_ABORT);
    succeeded(env, self, error);
}

/* Samples are copied a block at a time, since pinning a long recording would hold up the garbage collector. */
typedef union {
    jshort shorts[BLOCK];
    jfloat floats[BLOCK];
} block;

static locutor_audio read_block(JNIEnv *env, block *to, jarray samples, jboolean floats, jint at, jint end, jint rate) {
    jint count = end - at < BLOCK ? end - at : BLOCK;
    if (floats) {
        JNI(GetFloatArrayRegion, samples, at, count, to->floats);
    } else {
        JNI(GetShortArrayRegion, samples, at, count, to->shorts);
    }
    return (locutor_audio){to, (size_t)count, rate, floats ? LOCUTOR_FLOAT32 : LOCUTOR_INT16};
}

NATIVE(void, feed, jobject memory, jarray samples, jboolean floats, jint count, jint rate) {
    block copy;
    for (jint at = 0; at < count; at += BLOCK) {
        locutor_audio audio = read_block(env, &copy, samples, floats, at, count, rate);
        if (!succeeded(env, self, locutor_roster_feed(ROSTER, &audio))) return;
    }
}

/* The scores on their way out: an array of the virtual machine's, and its elements. */
typedef struct {
    jintArray array;
    jint *elements;
} scores;

static scores new_scores(JNIEnv *env, const locutor_roster *roster) {
    jintArray array = JNI(NewIntArray, locutor_roster_count(roster));
    return (scores){array, array ? JNI(GetIntArrayElements, array, NULL) : NULL};
}

/* Takes the scores over. NULL for no event. */
static jobject new_answer(JNIEnv *env, const locutor_event *event, scores made) {
    const locutor_result *result = &event->result;
    JNI(ReleaseIntArrayElements, made.array, made.elements, 0);
    if (event->kind == LOCUTOR_NO_EVENT) return NULL;
    jbyteArray word = result->word ? new_text(env, result->word) : NULL;
    if ((*env)->ExceptionCheck(env)) return NULL;
    return JNI(NewObject, event_class, new_event, event->kind == LOCUTOR_FINAL, (jint)event->start, (jint)event->end,
               (jint)result->status, result->best, result->best_q15, result->confidence_q15, result->frames,
               result->word_margin, word, made.array);
}

/* With a name, it verifies. */
NATIVE(jobject, identify, jobject memory, jbyteArray name) {
    locutor_roster *roster = ROSTER;
    locutor_event event = {.kind = LOCUTOR_FINAL};
    locutor_error error = LOCUTOR_OK;
    char *text = name ? borrow(env, name) : NULL;
    scores made = name && !text ? (scores){0} : new_scores(env, roster);
    if (made.elements && name) error = locutor_roster_verify(roster, text, &event.result, made.elements);
    if (made.elements && !name) locutor_roster_identify(roster, &event.result, made.elements);
    give_back(env, name, text);
    jobject raw = made.elements ? new_answer(env, &event, made) : NULL;
    return succeeded(env, self, error) ? raw : NULL;
}

/* Adds the next event in `audio` to a list. False if there is none. */
static int next_event(JNIEnv *env, jobject self, locutor_roster *roster, locutor_audio *audio, jobject list) {
    locutor_event event = {.kind = LOCUTOR_NO_EVENT};
    if (JNI(PushLocalFrame, 4) != JNI_OK) return 0;
    scores made = new_scores(env, roster);
    if (made.elements) {
        locutor_error error = locutor_roster_listen(roster, audio, &event, made.elements);
        jobject raw = new_answer(env, &event, made);
        if (succeeded(env, self, error) && raw) JNI(CallBooleanMethod, list, list_add, raw);
    }
    JNI(PopLocalFrame, NULL);
    return !(*env)->ExceptionCheck(env) && event.kind != LOCUTOR_NO_EVENT;
}

NATIVE(void, listen, jobject memory, jarray samples, jboolean floats, jint count, jint rate, jobject list) {
    block copy;
    for (jint at = 0; at < count && !(*env)->ExceptionCheck(env); at += BLOCK) {
        locutor_audio audio = read_block(env, &copy, samples, floats, at, count, rate);
        while (next_event(env, self, ROSTER, &audio, list)) continue;
    }
}

NATIVE(jobject, stopListening, jobject memory) {
    locutor_event event;
    scores made = new_scores(env, ROSTER);
    if (!made.elements) return NULL;
    locutor_roster_stop_listening(ROSTER, &event, made.elements);
    return new_answer(env, &event, made);
}

NATIVE(void, beginEnrolment, jobject memory, jbyteArray name, jboolean force) {
    char *text = borrow(env, name);
    if (text) succeeded(env, self, locutor_roster_begin_enrolment(ROSTER, text, force ? LOCUTOR_FORCE : 0));
    give_back(env, name, text);
}

NATIVE(jint, framesWanted, jobject memory) { return locutor_roster_frames_wanted(ROSTER); }

NATIVE(jobject, enroll, jobject memory) {
    locutor_enrolment made;
    if (!succeeded(env, self, locutor_roster_enroll(ROSTER, &made))) return NULL;
    return JNI(NewObject, report_class, new_report, made.place, made.similar_to, (jint)made.advice, made.added_frames,
               made.wanted_frames, made.wanted_takes, made.other_frames + made.noise_frames + made.repeated_frames);
}
