"""Word recognition: codebooks by GA+LVQ, and a discrete hidden Markov model of each word by Baum-Welch."""
