"""Estimators in the manner of scikit-learn, over lists of sequences."""
