"""Training of the encoder system. Only this package imports torch and transformers."""
