"""librosa's MFCC, on Locutor's frames."""

import librosa


def librosa_mfcc(floats, cepstra=13, bands=24):
    return librosa.feature.mfcc(
        y=floats, sr=16000, n_mfcc=cepstra, n_fft=512, win_length=400, hop_length=160, n_mels=bands
    )
